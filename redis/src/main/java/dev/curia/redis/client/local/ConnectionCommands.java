package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.change;
import static dev.curia.redis.client.connection.LocalAction.query;
import static dev.curia.redis.command.Command.Flag.BEFORE_LOGIN;
import static dev.curia.redis.command.Command.Flag.NOT_QUEUED;
import static dev.curia.redis.command.Command.Flag.SECRET;
import static dev.curia.redis.command.Command.Flag.SEES_USERS;
import static dev.curia.redis.command.Command.Flag.WHILE_SUBSCRIBED;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The commands about connections. CLIENT sees those of this replica only. */
public final class ConnectionCommands {
  public static final List<Command> COMMANDS =
      List.of(
          change("hello", -1, ConnectionCommands::hello)
              .with(BEFORE_LOGIN)
              .with(SEES_USERS)
              .with(SECRET),
          change("auth", -2, ConnectionCommands::authenticate)
              .with(BEFORE_LOGIN)
              .with(SEES_USERS)
              .with(SECRET),
          anyTime(change("quit", -1, ConnectionCommands::quit)),
          anyTime(change("reset", 1, ConnectionCommands::reset)),
          query("client|id", 2, (connection, args, reply) -> reply.integer(connection.id)),
          query("client|getname", 2, ConnectionCommands::getName),
          change("client|setname", 3, ConnectionCommands::setName),
          change("client|setinfo", 4, ConnectionCommands::setInfo),
          query("client|info", 2, (client, args, reply) -> reply.verbatim(describe(client))),
          query("client|list", -2, ConnectionCommands::list),
          change("client|kill", -3, ConnectionCommands::kill),
          change("client|unblock", -3, ConnectionCommands::unblock),
          change("client|no-evict", 3, ConnectionCommands::ignoreSwitch),
          change("client|no-touch", 3, ConnectionCommands::ignoreSwitch),
          change("client|reply", 3, ConnectionCommands::replyMode));

  private static final int MAX_LABEL_BYTES = 1024;
  private static final int MAX_FILTER_WORDS = 32;

  private ConnectionCommands() {}

  private static Command anyTime(Command command) {
    return command.with(NOT_QUEUED).with(WHILE_SUBSCRIBED).with(BEFORE_LOGIN);
  }

  private static void hello(Connection connection, Request args, Reply reply) {
    long version = reply.resp3() ? 3 : 2;
    if (args.count() > 1) {
      String error = "ERR Protocol version is not an integer or out of range";
      version = args.integer(1, Long.MIN_VALUE, error);
    }
    if (version != 2 && version != 3) {
      throw new ErrorReply("NOPROTO unsupported protocol version");
    }
    String name = connection.name;
    int password = 0;

    for (int i = 2; i < args.count(); i++) {
      if (args.is(i, "auth") && i + 2 < args.count()) {
        i += 2;
        password = i;
      } else if (args.is(i, "setname") && i + 1 < args.count()) {
        name = label(args, ++i, "Client names");
      } else {
        throw new ErrorReply("ERR Syntax error in HELLO option '" + args.excerpt(i) + "'");
      }
    }
    if (password > 0) {
      connection.login.attempt(args, password, true);
    } else if (connection.login.isDue()) {
      throw new ErrorReply(
          "NOAUTH HELLO must be called with the client already authenticated, or with the option AUTH <user> <password>");
    }
    connection.name = name;
    reply.resp3(version == 3);
    reply.map(7);
    List.of("server", "redis", "version", InfoCommands.REDIS_VERSION, "proto").forEach(reply::bulk);
    reply.integer(version);
    reply.bulk("id");
    reply.integer(connection.id);
    List.of("mode", "standalone", "role", "master", "modules").forEach(reply::bulk);
    reply.array(0);
  }

  private static void authenticate(Connection connection, Request args, Reply reply) {
    if (args.count() > 3) {
      throw ErrorReply.syntax();
    }
    connection.login.attempt(args, args.count() - 1, args.count() == 3);
    reply.ok();
  }

  private static void quit(Connection connection, Request args, Reply reply) {
    reply.ok();
    connection.closeAfterReplies();
  }

  private static void reset(Connection connection, Request args, Reply reply) {
    connection.transaction.reset();
    connection.subscriber.unsubscribeFromEverything();
    connection.tracker.turnOff();
    connection.all.inspector.monitors.remove(connection);
    connection.database = 0;

    connection.speak();
    connection.login.require();
    connection.name = "";
    reply.resp3(false);
    reply.status("RESET");
  }

  /** Reads a word that will stand in CLIENT LIST, where a space or a line end would mislead. */
  private static String label(Request args, int index, String subject) {
    if (args.length(index) > MAX_LABEL_BYTES) {
      throw new ErrorReply("ERR " + subject + " may have " + MAX_LABEL_BYTES + " bytes at most");
    }
    String label = args.text(index);
    if (!label.chars().allMatch(letter -> letter >= '!' && letter <= '~')) {
      throw new ErrorReply(
          "ERR " + subject + " cannot contain spaces, newlines or special characters.");
    }
    return label;
  }

  private static void getName(Connection connection, Request args, Reply reply) {
    if (connection.name.isEmpty()) {
      reply.nil();
    } else {
      reply.bulk(connection.name);
    }
  }

  private static void setName(Connection connection, Request args, Reply reply) {
    connection.name = label(args, 2, "Client names");
    reply.ok();
  }

  private static void setInfo(Connection connection, Request args, Reply reply) {
    switch (args.word(2)) {
      case "lib-name" -> connection.libraryName = label(args, 3, "lib-name");
      case "lib-ver" -> connection.libraryVersion = label(args, 3, "lib-ver");
      default -> throw new ErrorReply("ERR Unrecognized option '" + args.excerpt(2) + "'");
    }
    reply.ok();
  }

  private static String describe(Connection client) {
    client.shared.budget.spend(4 * Cost.MICROSECOND);
    client.shared.budget.borrow(4L * (256 + client.labelBytes()));
    return client.describe() + "\n";
  }

  /** Nothing is evicted, so there is nothing to turn off. */
  private static void ignoreSwitch(Connection connection, Request args, Reply reply) {
    if (!args.is(2, "on") && !args.is(2, "off")) {
      throw ErrorReply.syntax();
    }
    reply.ok();
  }

  /** The connections that pass the filters of CLIENT LIST or CLIENT KILL. */
  private static List<Connection> chosen(Connection caller, Request args, boolean skipCaller) {
    Predicate<Connection> filter = client -> true;
    boolean skip = skipCaller;
    if (args.count() > MAX_FILTER_WORDS) {
      throw ErrorReply.syntax();
    }
    caller.shared.budget.spend((long) Cost.LOOKUP * args.count() * caller.all.byId.size() / 4);
    for (int i = 2; i < args.count(); i += 2) {
      String value = args.word(i + 1);
      switch (args.word(i)) {
        case "id" -> filter = filter.and(client -> value.equals(String.valueOf(client.id)));
        case "addr" -> filter = filter.and(client -> value.equals(client.remoteAddress()));
        case "type" -> filter = filter.and(client -> value.equals(type(client)));
        case "user" -> {
          String user = args.text(i + 1);
          filter = filter.and(client -> user.equals(client.login.name()));
        }
        case "skipme" -> skip = value.equals("yes");
        default -> throw ErrorReply.syntax();
      }
    }
    return caller.all.byId.values().stream()
        .filter(skip ? filter.and(client -> client != caller) : filter)
        .toList();
  }

  private static String type(Connection client) {
    return client.subscriber.isSubscribed() ? "pubsub" : "normal";
  }

  private static void list(Connection connection, Request args, Reply reply) {
    reply.verbatim(
        chosen(connection, args, false).stream()
            .map(ConnectionCommands::describe)
            .collect(Collectors.joining()));
  }

  private static void kill(Connection connection, Request args, Reply reply) {
    List<Connection> victims;
    if (args.count() == 3) {
      connection.shared.budget.spend((long) Cost.LOOKUP * connection.all.byId.size());
      victims =
          connection.all.byId.values().stream()
              .filter(client -> client.remoteAddress().equals(args.word(2)))
              .toList();
      if (victims.isEmpty()) {
        throw new ErrorReply("ERR No such client");
      }
      reply.ok();
    } else {
      victims = chosen(connection, args, true);
      reply.integer(victims.size());
    }
    victims.forEach(Connection::closeAfterReplies);
  }

  private static void unblock(Connection connection, Request args, Reply reply) {
    String reason = args.count() == 3 ? "timeout" : args.word(3);
    if (args.count() > 4 || !List.of("timeout", "error").contains(reason)) {
      throw new ErrorReply("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
    }
    Connection client = connection.all.byId.get(args.integer(2));
    if (client == null || !client.pipeline.isBlocked()) {
      reply.flag(false);
      return;
    }
    client.pipeline.unblock(
        reason.equals("timeout")
            ? Reply::nilArray
            : its -> its.error("UNBLOCKED client unblocked via CLIENT UNBLOCK"));
    reply.flag(true);
  }

  private static void replyMode(Connection connection, Request args, Reply reply) {
    switch (args.word(2)) {
      case "on" -> connection.speak();
      case "off" -> connection.silence(false);
      case "skip" -> connection.silence(true);
      default -> throw ErrorReply.syntax();
    }
    reply.ok();
  }
}
