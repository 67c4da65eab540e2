package dev.curia.redis.client.local;

import static dev.curia.redis.command.Command.Flag.SUBSCRIBES;
import static dev.curia.redis.command.Command.Flag.WHILE_SUBSCRIBED;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.LocalAction;
import dev.curia.redis.client.connection.Subscriber;
import dev.curia.redis.command.Command;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SUBSCRIBE and its kin. */
public final class SubscriptionCommands {
  public static final List<Command> COMMANDS =
      List.of(
          subscribe(TopicKind.CHANNEL),
          subscribe(TopicKind.PATTERN),
          subscribe(TopicKind.SHARD),
          unsubscribe(TopicKind.CHANNEL),
          unsubscribe(TopicKind.PATTERN),
          unsubscribe(TopicKind.SHARD));

  private SubscriptionCommands() {}

  private static Iterable<Key> names(Request args, int from) {
    return () ->
        IntStream.range(from, args.count()).mapToObj(i -> Key.wrap(args.bytes(i))).iterator();
  }

  private static Command subscribe(TopicKind kind) {
    String verb = kind.prefix + "subscribe";
    LocalAction action =
        (connection, args, reply) -> {
          for (Key name : names(args, 1)) {
            connection.subscriber.subscribe(kind, name);
            confirm(connection, kind, verb, name);
          }
        };
    return LocalAction.change(verb, -2, action).with(WHILE_SUBSCRIBED).with(SUBSCRIBES);
  }

  private static Command unsubscribe(TopicKind kind) {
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
    return LocalAction.change(verb, -1, action).with(WHILE_SUBSCRIBED).with(SUBSCRIBES);
  }

  private static void confirm(
      Connection connection, TopicKind kind, String verb, @Nullable Key name) {
    Subscriber subscriber = connection.subscriber;
    Reply confirmation = connection.confirmations();
    confirmation.push(3);
    confirmation.bulk(verb);
    confirmation.bulk(name == null ? null : name.toBytes());
    confirmation.integer(
        kind == TopicKind.SHARD
            ? subscriber.names(kind).size()
            : subscriber.names(TopicKind.CHANNEL).size()
                + subscriber.names(TopicKind.PATTERN).size());
  }
}
