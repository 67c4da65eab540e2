package dev.curia.redis.client.connection;

import static dev.curia.redis.command.Command.Flag.NO_TRANSACTIONS;

import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.machine.Steps;
import dev.curia.redis.machine.UnitKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One connection's MULTI and WATCH. EXEC turns them into a single step of its unit. */
public final class Transaction {

  private static final int MAX_QUEUED_BYTES = 40 << 20;
  private static final int MAX_WATCHED_BYTES = 16 << 20;
  private static final int WATCH_OVERHEAD_BYTES = 128;

  private final Steps queued = new Steps();
  private final UnitKeys footprint;
  private final Map<Key, Long> watchMarks = new LinkedHashMap<>();

  /** The keys of a WATCH that has not yet run. Its unit ends with it, so there is only one. */
  private List<Key> unmarked = List.of();

  private long watchedBytes;
  private boolean open;

  /**
   * Whether it holds a SELECT, so that the database of later requests is not known until it has
   * run.
   */
  private boolean selects;

  private boolean spoiled;

  /** A pipelining client may not see the error of its WATCH in time, so EXEC must abort. */
  private boolean watchFailed;

  Transaction(UnitKeys footprint) {
    this.footprint = footprint;
  }

  public boolean isOpen() {
    return open;
  }

  /** The number of queued commands, or -1 outside a transaction. */
  public int length() {
    return open ? queued.count() : -1;
  }

  /** About the memory that is held. */
  long size() {
    return queued.capacity() + watchedBytes;
  }

  /** About what EXEC adds to a unit. */
  long stepBytes() {
    return queued.size() + watchedBytes;
  }

  /** Makes the open transaction, if any, fail at EXEC. */
  void spoil() {
    spoiled = open;
  }

  public void multi(Connection connection, Reply reply) {
    if (open) {
      throw new ErrorReply("ERR MULTI calls can not be nested");
    }
    open = true;
    footprint.database = connection.database;
    reply.ok();
  }

  void queue(Connection connection, Command command, Request request) {
    Reply reply = connection.reply;
    if (command.has(NO_TRANSACTIONS)) {
      spoil();
      throw new ErrorReply("ERR Command not allowed inside a transaction");
    }
    int maxBytes = maxQueuedBytes(connection);
    if (queued.size() + request.encodedLength() > maxBytes) {
      spoil();
      throw new ErrorReply("ERR the transaction is over the limit of " + (maxBytes >> 20) + " MiB");
    }
    if (command.action() instanceof LocalAction) {
      int replyStart = reply.size();
      try {
        connection.all.inspector.runLocal(connection, command, request, reply);
      } catch (ErrorReply error) {
        reply.error(error.text());
      }
      queued.answer(reply, replyStart);
    } else {
      queued.request(command, request);
      command.keys().declare(request, footprint);
      selects |= command.name().equals("select");
    }
    reply.status("QUEUED");
  }

  private int maxQueuedBytes(Connection connection) {
    return (int)
        Math.min(MAX_QUEUED_BYTES, connection.shared.cluster.maxStepBytes() - watchedBytes);
  }

  public void exec(Connection connection) {
    if (!open) {
      throw new ErrorReply("ERR EXEC without MULTI");
    }
    if (spoiled || queued.size() > maxQueuedBytes(connection)) {
      connection.reply.error("EXECABORT Transaction discarded because of previous errors.");
    } else if (watchFailed) {
      connection.reply.nilArray();
    } else {
      Pipeline pipeline = connection.pipeline;
      pipeline.steps.transaction(watchMarks, queued);
      pipeline.footprint.addAll(footprint);
      watchMarks.keySet().forEach(pipeline.footprint::key);
      if (selects) {
        // Only as it runs is it certain which databases its commands are in.
        pipeline.footprint.all();
        pipeline.seal();
      }
    }
    reset();
  }

  public void discard(Reply reply) {
    if (!open) {
      throw new ErrorReply("ERR DISCARD without MULTI");
    }
    reset();
    reply.ok();
  }

  public void watch(Connection connection, Request args) {
    if (open) {
      throw new ErrorReply("ERR WATCH inside MULTI is not allowed");
    }
    List<Key> keys = new ArrayList<>();
    long bytes = watchedBytes;
    int maxBytes = Math.min(MAX_WATCHED_BYTES, connection.shared.cluster.maxStepBytes() / 2);
    for (int i = 1; i < args.count(); i++) {
      Key key = KeySpec.key(connection.database, args, i);
      if (!watchMarks.containsKey(key)) {
        keys.add(key.copy());
        bytes += WATCH_OVERHEAD_BYTES + key.length();
      }
      if (bytes > maxBytes) {
        watchFailed = true;
        throw new ErrorReply(
            "ERR the watched keys are over the limit of " + (maxBytes >> 20) + " MiB");
      }
    }
    watchedBytes = bytes;
    unmarked = keys;
    keys.forEach(connection.pipeline.footprint::key);
    connection.pipeline.steps.watch(keys);
    connection.pipeline.seal();
  }

  /** Takes the marks that a WATCH gave, if there are any. */
  void marked(List<Long> marks) {
    if (!marks.isEmpty()) {
      for (int i = 0; i < marks.size(); i++) {
        watchMarks.put(unmarked.get(i), marks.get(i));
      }
      unmarked = List.of();
    }
  }

  /** Every step of the unit has its reply. A WATCH that gave no marks got an error. */
  void unitEnded() {
    watchFailed |= !unmarked.isEmpty();
    unmarked = List.of();
  }

  public void unwatch(Reply reply) {
    // In a transaction it takes effect with EXEC, which checks the keys first.
    if (!open) {
      reset();
    }
    reply.ok();
  }

  public void reset() {
    queued.clear();
    footprint.clear();
    watchMarks.clear();
    watchedBytes = 0;
    open = false;
    selects = false;
    spoiled = false;
    watchFailed = false;
  }
}
