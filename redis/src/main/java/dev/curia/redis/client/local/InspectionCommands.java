package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.change;
import static dev.curia.redis.client.connection.LocalAction.query;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import java.util.List;

/** SLOWLOG and MONITOR. */
public final class InspectionCommands {
  public static final List<Command> COMMANDS =
      List.of(
          query("slowlog|get", -2, InspectionCommands::slowest),
          query(
              "slowlog|len",
              2,
              (connection, _, reply) -> reply.integer(connection.shared.slowLog.size())),
          query("slowlog|reset", 2, InspectionCommands::reset),
          change("monitor", 1, InspectionCommands::monitor));

  private static final int USUAL_ENTRIES = 10;

  private InspectionCommands() {}

  private static void slowest(Connection connection, Request args, Reply reply) {
    if (args.count() > 3) {
      throw ErrorReply.wrongArity("slowlog|get");
    }
    long count =
        args.count() == 2
            ? USUAL_ENTRIES
            : args.integer(2, -1, "ERR count should be greater than or equal to -1");
    connection.shared.slowLog.reply(reply, count < 0 ? Long.MAX_VALUE : count);
  }

  private static void reset(Connection connection, Request args, Reply reply) {
    connection.shared.slowLog.trimTo(0);
    reply.ok();
  }

  private static void monitor(Connection connection, Request args, Reply reply) {
    connection.all.inspector.monitors.add(connection);
    reply.ok();
  }
}
