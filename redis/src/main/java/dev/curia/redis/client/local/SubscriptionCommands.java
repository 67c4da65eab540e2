package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.query;
import static dev.curia.redis.command.Command.Flag.WHILE_SUBSCRIBED;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.LocalAction;
import dev.curia.redis.client.connection.Subscriber;
import dev.curia.redis.client.shared.Subscriptions.Kind;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Glob;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SUBSCRIBE and its kin, and PUBSUB, which tells of this replica's subscribers. */
public final class SubscriptionCommands {
  public static final List<Command> COMMANDS =
      List.of(
          subscribe(Kind.CHANNEL),
          subscribe(Kind.PATTERN),
          subscribe(Kind.SHARD),
          unsubscribe(Kind.CHANNEL),
          unsubscribe(Kind.PATTERN),
          unsubscribe(Kind.SHARD),
          channels("pubsub|channels", Kind.CHANNEL),
          channels("pubsub|shardchannels", Kind.SHARD),
          counts("pubsub|numsub", Kind.CHANNEL),
          counts("pubsub|shardnumsub", Kind.SHARD),
          query("pubsub|numpat", 2, SubscriptionCommands::countPatterns));

  private SubscriptionCommands() {}

  private static Iterable<Key> names(Request args, int from) {
    return () ->
        IntStream.range(from, args.count()).mapToObj(i -> Key.wrap(args.bytes(i))).iterator();
  }

  private static Command subscribe(Kind kind) {
    String verb = kind.prefix + "subscribe";
    LocalAction action =
        (connection, args, reply) -> {
          for (Key name : names(args, 1)) {
            connection.subscriber.subscribe(kind, name);
            confirm(connection, kind, verb, name);
          }
        };
    return LocalAction.change(verb, -2, action).with(WHILE_SUBSCRIBED);
  }

  private static Command unsubscribe(Kind kind) {
    String verb = kind.prefix + "unsubscribe";
    LocalAction action =
        (connection, args, reply) -> {
          Set<Key> all = connection.subscriber.names(kind);
          if (args.count() == 1 && all.isEmpty()) {
            confirm(connection, kind, verb, null);
          }
          for (Key name : args.count() == 1 ? List.copyOf(all) : names(args, 1)) {
            connection.subscriber.unsubscribe(kind, name);
            confirm(connection, kind, verb, name);
          }
        };
    return LocalAction.change(verb, -1, action).with(WHILE_SUBSCRIBED);
  }

  private static void confirm(Connection connection, Kind kind, String verb, @Nullable Key name) {
    Subscriber subscriber = connection.subscriber;
    Reply confirmation = connection.confirmations();
    confirmation.push(3);
    confirmation.bulk(verb);
    confirmation.bulk(name == null ? null : name.toBytes());
    confirmation.integer(
        kind == Kind.SHARD
            ? subscriber.names(kind).size()
            : subscriber.names(Kind.CHANNEL).size() + subscriber.names(Kind.PATTERN).size());
  }

  private static Command channels(String command, Kind kind) {
    return query(
        command,
        -2,
        (connection, args, reply) -> {
          if (args.count() > 3) {
            throw ErrorReply.wrongArity(command);
          }
          Glob pattern =
              args.count() == 3 ? new Glob(args.bytes(2), connection.shared.budget) : Glob.any();
          List<byte[]> names =
              connection.shared.subscriptions.topics(kind).stream()
                  .map(topic -> topic.name)
                  .filter(pattern::matches)
                  .toList();
          reply.array(names.size());
          names.forEach(reply::bulk);
        });
  }

  private static Command counts(String command, Kind kind) {
    return query(
        command,
        -2,
        (connection, args, reply) -> {
          reply.array((args.count() - 2) * 2L);
          for (Key name : names(args, 2)) {
            reply.bulk(name.toBytes());
            reply.integer(connection.shared.subscriptions.subscribers(kind, name).size());
          }
        });
  }

  private static void countPatterns(Connection connection, Request args, Reply reply) {
    reply.integer(connection.shared.subscriptions.topics(Kind.PATTERN).size());
  }
}
