package dev.curia.redis.client.connection;

import dev.curia.redis.client.shared.Passwords;
import dev.curia.redis.client.shared.Scheduler;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.ProtocolException;
import dev.curia.redis.resp.Request;
import org.jspecify.annotations.Nullable;

/** Holds a connection to little time, memory and work until it has given the password. */
public final class Login {
  private static final int MAX_MILLIS = 10_000;
  private static final int MAX_REQUESTS = 32;
  private static final int MAX_BUFFERED_BYTES = 16 << 10;

  private final Connection connection;
  private final Passwords passwords;

  /** Set exactly while the password is due. */
  private Scheduler.@Nullable Timer deadline;

  private int requests;

  Login(Connection connection) {
    this.connection = connection;
    this.passwords = connection.shared.passwords;
  }

  /** Asks for the password, if there is one. */
  public void require() {
    if (passwords.areRequired() && !isDue()) {
      requests = 0;
      deadline = connection.shared.scheduler.after(MAX_MILLIS, connection::close);
    }
  }

  public boolean isDue() {
    return deadline != null;
  }

  /** Checks the password at this place, and the user before it if there is one. */
  public void attempt(Request args, int index, boolean withUser) {
    if (!withUser && !passwords.areRequired()) {
      throw new ErrorReply(
          "ERR AUTH <password> called without any password configured for the default user. Are"
              + " you sure your configuration is correct?");
    }
    if (!passwords.accept(args.bytes(index))
        || (withUser && !args.excerpt(index - 1).equals("default"))) {
      throw new ErrorReply("WRONGPASS invalid username-password pair or user is disabled.");
    }
    end();
  }

  void end() {
    if (deadline != null) {
      deadline.cancel();
      deadline = null;
    }
  }

  void countRequest() {
    if (isDue() && ++requests > MAX_REQUESTS) {
      throw new ProtocolException("over " + MAX_REQUESTS + " requests without authentication");
    }
  }

  void checkBuffered(int bytes) {
    if (isDue() && bytes > MAX_BUFFERED_BYTES) {
      throw new ProtocolException("a request of over 16 KiB without authentication");
    }
  }

  void checkAllowed(Command command) {
    if (isDue() && !command.has(Command.Flag.BEFORE_LOGIN)) {
      throw new ErrorReply("NOAUTH Authentication required.");
    }
  }
}
