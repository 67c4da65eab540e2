package dev.curia.redis.client.connection;

import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;

/** What a command does that only its client's own replica runs. */
public interface LocalAction extends Command.Action {
  void run(Connection connection, Request args, Reply reply);

  /** A command that only tells something. */
  static Command query(String name, int arity, LocalAction action) {
    return new Command(name, arity, KeySpec.NONE, action).with(Command.Flag.NO_SCRIPTS);
  }

  /** A command that changes the connection, the replica or the cluster. */
  static Command change(String name, int arity, LocalAction action) {
    return query(name, arity, action).with(Command.Flag.NO_TRANSACTIONS);
  }
}
