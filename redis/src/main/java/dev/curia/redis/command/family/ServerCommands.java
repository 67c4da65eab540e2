package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.Flag.NO_SCRIPTS;
import static dev.curia.redis.command.Command.Flag.STATELESS;
import static dev.curia.redis.command.Command.Flag.WHILE_SUBSCRIBED;
import static dev.curia.redis.command.Command.plain;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.KeySpec.ALL;
import static dev.curia.redis.command.KeySpec.NONE;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import java.util.List;

/** The commands about the server that scripts and transactions can hold, or that are replicated. */
public final class ServerCommands {
  private static final KeySpec READS_SETTINGS =
      (request, declaration) -> declaration.readsInternal(StoredKeys.SETTINGS);

  public static final List<Command> COMMANDS =
      List.of(
          stateless("ping", -1, ServerCommands::ping).with(WHILE_SUBSCRIBED),
          stateless("echo", 2, call -> call.echo(1)),
          stateless("time", 1, ServerCommands::time),
          stateless("select", 2, ServerCommands::select),
          stateless("function|flush", -2, ServerCommands::flushFunctions).with(NO_SCRIPTS),
          reads("config|get", -3, READS_SETTINGS, ConfigCommands::get).with(NO_SCRIPTS),
          plain("config|set", -4, ALL, ConfigCommands::set).with(NO_SCRIPTS));

  /** The number of copies is not part of the state, so a script is promised none. */
  public static final List<Command> ONLY_IN_SCRIPTS =
      List.of(
          stateless("wait", 3, call -> call.reply.integer(0)),
          stateless(
              "waitaof",
              4,
              call -> {
                call.reply.array(2);
                call.reply.integer(0);
                call.reply.integer(0);
              }));

  private ServerCommands() {}

  private static Command stateless(String name, int arity, Command.DataAction action) {
    return plain(name, arity, NONE, action).with(STATELESS);
  }

  private static void ping(Call call) {
    switch (call.args.count()) {
      case 1 -> call.reply.status("PONG");
      case 2 -> call.echo(1);
      default -> throw ErrorReply.wrongArity("ping");
    }
  }

  private static void time(Call call) {
    long micros = call.db.nowMicros();
    call.reply.array(2);
    call.reply.bulk(micros / 1_000_000);
    call.reply.bulk(micros % 1_000_000);
  }

  /** There are no functions, but test harnesses begin with this. */
  private static void flushFunctions(Call call) {
    DatabaseCommands.checkFlushMode(call, 2, "ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
    call.reply.ok();
  }

  private static void select(Call call) {
    call.execution.database = call.database(1);
    call.reply.ok();
  }
}
