package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.change;
import static dev.curia.redis.client.connection.LocalAction.query;
import static dev.curia.redis.command.Command.Flag.SINCE_VERSION_2;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Tracker;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The commands of client-side caching. */
public final class TrackingCommands {
  public static final List<Command> COMMANDS =
      List.of(
          change("client|tracking", -3, TrackingCommands::track).with(SINCE_VERSION_2),
          change("client|caching", 3, TrackingCommands::makeException),
          query(
              "client|getredir",
              2,
              (connection, _, reply) -> reply.integer(connection.tracker.redirect())),
          query(
              "client|trackinginfo",
              2,
              (connection, _, reply) -> connection.tracker.describe(reply)));

  private TrackingCommands() {}

  private static void track(Connection connection, Request args, Reply reply) {
    Set<Tracker.Mode> modes = EnumSet.noneOf(Tracker.Mode.class);
    List<Key> prefixes = new ArrayList<>();
    long redirect = 0;
    boolean noLoop = false;
    for (int i = 3; i < args.count(); i++) {
      switch (args.word(i)) {
        case "bcast", "optin", "optout" ->
            modes.add(Tracker.Mode.valueOf(args.word(i).toUpperCase(Locale.ROOT)));
        case "noloop" -> noLoop = true;
        case "prefix" -> prefixes.add(Key.wrap(args.bytes(++i)));
        case "redirect" -> {
          require(redirect == 0, "A client can only redirect to a single other client");
          redirect = args.integer(++i);
          require(
              connection.all.byId.containsKey(redirect),
              "The client ID you want redirect to does not exist at this replica");
        }
        default -> throw ErrorReply.syntax();
      }
    }
    if (isYes(args, "on", "off")) {
      boolean broadcasts = modes.contains(Tracker.Mode.BCAST);
      require(broadcasts || prefixes.isEmpty(), "PREFIX option requires BCAST mode to be enabled");
      require(
          modes.size() <= 1,
          broadcasts
              ? "OPTIN and OPTOUT are not compatible with BCAST"
              : "You can't specify both OPTIN mode and OPTOUT mode");
      connection.tracker.turnOn(
          modes.stream().findAny().orElse(Tracker.Mode.DEFAULT), redirect, noLoop, prefixes);
    } else {
      connection.tracker.turnOff();
    }
    reply.ok();
  }

  private static void makeException(Connection connection, Request args, Reply reply) {
    connection.tracker.makeException(isYes(args, "yes", "no"));
    reply.ok();
  }

  private static boolean isYes(Request args, String yes, String no) {
    require(args.is(2, yes) || args.is(2, no), "syntax error");
    return args.is(2, yes);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ErrorReply("ERR " + otherwise);
    }
  }
}
