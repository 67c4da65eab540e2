package dev.curia.redis.client.local;

import static dev.curia.redis.command.Command.Flag.NOT_QUEUED;
import static dev.curia.redis.command.Command.Flag.RUNS_AHEAD;

import dev.curia.redis.client.connection.LocalAction;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import java.util.List;

/** MULTI, WATCH and their kin. */
public final class TransactionCommands {
  public static final List<Command> COMMANDS =
      List.of(
          control("multi", 1, KeySpec.NONE, (c, args, reply) -> c.transaction.multi(c, reply)),
          control("exec", 1, KeySpec.NONE, (c, args, reply) -> c.transaction.exec(c)),
          control("discard", 1, KeySpec.NONE, (c, args, reply) -> c.transaction.discard(reply)),
          control("watch", -2, KeySpec.EVERY, (c, args, reply) -> c.transaction.watch(c, args)),
          LocalAction.query("unwatch", 1, (c, args, reply) -> c.transaction.unwatch(reply))
              .with(RUNS_AHEAD));

  private TransactionCommands() {}

  private static Command control(String name, int arity, KeySpec keys, LocalAction action) {
    return new Command(name, arity, keys, action)
        .with(Command.Flag.NO_SCRIPTS)
        .with(NOT_QUEUED)
        .with(RUNS_AHEAD);
  }
}
