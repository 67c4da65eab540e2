package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.Flag.PUBLISHES;
import static dev.curia.redis.command.Command.Flag.SINCE_VERSION_2;
import static dev.curia.redis.command.Command.plain;
import static dev.curia.redis.command.Command.reads;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.events.Audience;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Glob;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** PUBLISH, and PUBSUB, which tells of the subscribers of the whole cluster. */
public final class PublishCommands {
  private static final KeySpec CHANNEL =
      (request, declaration) -> {
        declaration.publishes();
        declaration.channel(KeySpec.key(0, request, 1));
      };

  private static final KeySpec COUNTS =
      (_, declaration) -> declaration.readsInternal(StoredKeys.SUBSCRIBERS);

  public static final List<Command> COMMANDS =
      List.of(
          plain("publish", 3, CHANNEL, call -> publish(call, TopicKind.CHANNEL)).with(PUBLISHES),
          plain("spublish", 3, CHANNEL, call -> publish(call, TopicKind.SHARD)).with(PUBLISHES),
          query("channels", -2, call -> channels(call, TopicKind.CHANNEL)),
          query("shardchannels", -2, call -> channels(call, TopicKind.SHARD)),
          query("numsub", -2, call -> counts(call, TopicKind.CHANNEL)),
          query("shardnumsub", -2, call -> counts(call, TopicKind.SHARD)),
          query(
              "numpat",
              2,
              call -> call.reply.integer(topics(call, TopicKind.PATTERN, Glob.any()).size())));

  private PublishCommands() {}

  private static Command query(String name, int arity, Command.DataAction action) {
    return reads("pubsub|" + name, arity, COUNTS, action).with(SINCE_VERSION_2);
  }

  private static void publish(Call call, TopicKind kind) {
    byte[] channel = call.args.bytes(1);
    int local = call.db.publish(kind, channel, call.args.bytes(2));
    if (call.execution.isFirstVersion) {
      // The count differs between replicas, and a script could store it.
      call.reply.integer(call.origin == Call.Origin.SCRIPT ? 0 : local);
    } else {
      call.reply.integer(call.execution.subscribers.reach(kind, channel));
    }
  }

  /** In version 1 the replica answers PUBSUB by itself. */
  private static Audience audience(Call call) {
    return call.execution.isFirstVersion
        ? requireNonNull(call.db.listener().audience())
        : call.execution.subscribers;
  }

  private static Set<Key> topics(Call call, TopicKind kind, Glob pattern) {
    Map<Key, Key> found = call.map();
    audience(call)
        .forEach(
            kind,
            topic -> {
              call.budget.copy(topic.length());
              if (pattern.matches(topic.toBytes())) {
                found.put(topic, topic);
              }
            });
    return found.keySet();
  }

  private static void channels(Call call, TopicKind kind) {
    if (call.args.count() > 3) {
      throw ErrorReply.wrongArity("pubsub|" + call.args.word(1));
    }
    Set<Key> names =
        topics(
            call,
            kind,
            call.args.count() == 3 ? new Glob(call.args.bytes(2), call.budget) : Glob.any());
    call.reply.array(names.size());
    names.forEach(name -> call.reply.bulk(name.toBytes()));
  }

  private static void counts(Call call, TopicKind kind) {
    call.reply.array((call.args.count() - 2) * 2L);
    for (int i = 2; i < call.args.count(); i++) {
      call.echo(i);
      call.reply.integer(audience(call).count(kind, call.name(i)));
    }
  }
}
