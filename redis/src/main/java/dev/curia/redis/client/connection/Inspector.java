package dev.curia.redis.client.connection;

import static dev.curia.redis.command.Command.Flag.READS;
import static dev.curia.redis.command.KeySpec.NONE;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.client.report.AclLog;
import dev.curia.redis.client.report.Statistics;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Caller;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.Denial;
import dev.curia.redis.command.Observer;
import dev.curia.redis.command.Setting;
import dev.curia.redis.data.Settings;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the commands of one replica's clients, for its statistics, logs, monitors and tracking.
 */
public final class Inspector implements Observer {
  private static final Logger LOG = LoggerFactory.getLogger(Inspector.class);

  /** A command that holds up the replica this long is also named in its log, now and then. */
  private static final long ALARMING_MICROS = 100_000;

  private static final long ALARM_INTERVAL_MILLIS = 60_000;

  /** A log of the largest entries then takes a fortieth of the heap. */
  private static final int HEAP_PER_ENTRY = 256 << 10;

  private static final int KEPT_CALLS = 64;

  private final Shared shared;
  private final Connections all;
  public final Monitors monitors;

  /** The calls of the request in hand, which count only if it is not taken back. */
  private Statistics.@Nullable Counts[] pending = new Statistics.Counts[KEPT_CALLS];

  private long[] pendingNanos = new long[KEPT_CALLS];
  private int pendingCount;

  private @Nullable Connection client;
  private boolean isOwn;
  private long lastNanos;
  private long lookups;
  private long misses;
  private long slowMicros;
  private long nextAlarmMillis = Long.MIN_VALUE;

  Inspector(Shared shared, Connections all) {
    this.shared = shared;
    this.all = all;
    monitors = new Monitors(shared);
    settingsChanged();
  }

  public void settingsChanged() {
    Settings settings = shared.cluster.machine.settings();
    long threshold = Setting.SLOW_MICROS.number(settings);
    slowMicros = threshold < 0 ? Long.MAX_VALUE : threshold;
  }

  @Override
  public Observer of(Caller caller, boolean own) {
    isOwn = own;
    client = own ? all.byId.get(caller.connection()) : null;
    shared.tracking.writer = client == null ? null : client.tracker;
    if (!own && monitors.isEmpty()) {
      return NONE;
    }
    lastNanos = shared.scheduler.nowNanos();
    return this;
  }

  /**
   * The end of one command is the start of the next, which saves half the readings of the clock.
   */
  @Override
  public long begins(Command command, Call call) {
    // A pop that was woken has been shown before.
    if (!monitors.isEmpty() && (client == null || !client.pipeline.isBlocked())) {
      monitors.note(command, call, client);
    }
    lookups = call.db.census().lookups();
    misses = call.db.census().misses();
    return call.origin == Call.Origin.SCRIPT ? shared.scheduler.nowNanos() : lastNanos;
  }

  @Override
  public void ended(Command command, Call call, long begun, Ending ending) {
    if (!isOwn) {
      return;
    }
    lastNanos = shared.scheduler.nowNanos();
    long nanos = lastNanos - begun;
    if (client == null || !client.pipeline.isBlocked()) {
      hold(
          shared.statistics.of(command),
          ending == Ending.DONE || ending == Ending.BLOCKED ? nanos : ~nanos);
    } else {
      // It was counted when it first blocked.
      shared.statistics.of(command).nanos += nanos;
      shared.statistics.of(command).failed += ending == Ending.FAILED ? 1 : 0;
    }
    if (nanos / 1000 >= Math.min(slowMicros, ALARMING_MICROS)
        && call.origin != Call.Origin.SCRIPT) {
      noteSlow(command, call.args, nanos / 1000, client, call.db.nowMicros());
    }
    if (command.has(READS) && ending == Ending.DONE) {
      long missed = call.db.census().misses() - misses;
      shared.statistics.misses += missed;
      shared.statistics.hits += call.db.census().lookups() - lookups - missed;
      if (client != null) {
        client.tracker.read(command, call.args);
      }
    }
  }

  /** The time of a call that failed is kept as its complement. */
  private void hold(Statistics.Counts counts, long nanos) {
    if (pendingCount == pending.length) {
      pending = Arrays.copyOf(pending, 2 * pendingCount);
      pendingNanos = Arrays.copyOf(pendingNanos, 2 * pendingCount);
    }
    pending[pendingCount] = counts;
    pendingNanos[pendingCount++] = nanos;
  }

  @Override
  public void settled(boolean isFinal) {
    for (int i = 0; isFinal && i < pendingCount; i++) {
      long nanos = pendingNanos[i];
      count(requireNonNull(pending[i]), nanos < 0 ? ~nanos : nanos, nanos < 0);
    }
    pendingCount = 0;
    if (pending.length > 16 * KEPT_CALLS) {
      pending = new Statistics.Counts[KEPT_CALLS];
      pendingNanos = new long[KEPT_CALLS];
    }

    monitors.settle(isFinal);
  }

  private static void count(Statistics.Counts counts, long nanos, boolean failed) {
    counts.calls++;
    counts.nanos += nanos;
    counts.failed += failed ? 1 : 0;
  }

  /** Runs a command that the replica answers by itself. */
  void runLocal(Connection connection, Command command, Request request, Reply reply) {
    long begun = shared.scheduler.nowNanos();
    boolean failed = true;
    monitors.noteLocal(command, request, connection);
    try {
      ((LocalAction) command.action()).run(connection, request, reply);
      failed = false;
    } finally {
      long nanos = shared.scheduler.nowNanos() - begun;
      count(shared.statistics.of(command), nanos, failed);
      if (nanos / 1000 >= slowMicros) {
        noteSlow(command, request, nanos / 1000, connection, shared.nowMicros());
      }
    }
  }

  private void noteSlow(
      Command command, Request request, long micros, @Nullable Connection from, long nowMicros) {
    String address = from == null ? "" : from.remoteAddress();
    if (micros >= slowMicros) {
      shared.slowLog.add(
          command, request, nowMicros / 1_000_000, micros, address, from == null ? "" : from.name);
      shared.slowLog.trimTo(length(Setting.SLOW_LOG_LENGTH));
    }
    if (micros >= ALARMING_MICROS && shared.scheduler.nowMillis() >= nextAlarmMillis) {
      nextAlarmMillis = shared.scheduler.nowMillis() + ALARM_INTERVAL_MILLIS;
      LOG.warn(
          "{}: {} from the client {} held up this replica for {} ms; SLOWLOG GET shows such commands",
          shared.cluster.name,
          command.title(),
          address,
          micros / 1000);
    }
  }

  @Override
  public void denied(Command command, Denial denial, Call.Origin origin, long nowMillis) {
    if (client != null) {
      denied(client, command, denial, origin, nowMillis);
    }
  }

  void denied(
      Connection connection, Command command, Denial denial, Call.Origin origin, long nowMillis) {
    shared.statistics.of(command).rejected++;
    String context =
        switch (origin) {
          case CLIENT -> "toplevel";
          case TRANSACTION -> "multi";
          case SCRIPT -> "lua";
        };
    log(
        connection,
        new AclLog.Refusal(denial.reason().word(), context, denial.object(), denial.user()),
        nowMillis);
  }

  void log(Connection connection, AclLog.Refusal refusal, long nowMillis) {
    shared.aclLog.add(refusal, connection.describe(), nowMillis);
    shared.aclLog.trimTo(length(Setting.ACL_LOG_LENGTH));
  }

  private long length(Setting ofLog) {
    return Math.min(
        ofLog.number(shared.cluster.machine.settings()),
        shared.cluster.memory.heapBytes() / HEAP_PER_ENTRY);
  }
}
