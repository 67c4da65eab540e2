package dev.curia.redis.client.connection;

import static dev.curia.redis.command.Command.Flag.BEFORE_LOGIN;
import static dev.curia.redis.command.Command.Flag.SEES_USERS;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.acl.User;
import dev.curia.redis.acl.Users;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.OverBudget;
import dev.curia.redis.client.report.AclLog;
import dev.curia.redis.command.Caller;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.Denial;
import dev.curia.redis.command.Permissions;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.ProtocolException;
import dev.curia.redis.resp.Request;
import dev.curia.replication.server.Completion;
import dev.curia.server.port.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Who a connection is. Until that is settled, it holds the connection to little time, memory and
 * work.
 */
public final class Login {
  private static final int MAX_MILLIS = 10_000;
  private static final int MAX_REQUESTS = 32;
  private static final int MAX_BUFFERED_BYTES = 16 << 10;
  private static final long MAX_CHECK_WORK = 200 * Cost.MILLISECOND;

  /** How long a quorum has to tell of the latest users. Then this replica's own will do. */
  private static final int REFRESH_MILLIS = 1_000;

  private final Connection connection;
  private final Shared shared;
  private final Users users;

  /** Set exactly while the password is due. */
  private Scheduler.@Nullable Timer deadline;

  private int requests;
  private String name = User.DEFAULT;
  private long id;

  /** Whether the users are known to be as recent as the next request. */
  private boolean isRefreshed;

  Login(Connection connection) {
    this.connection = connection;
    shared = connection.shared;
    users = shared.cluster.machine.users();
  }

  /** The user of this name, as this replica lets it in. */
  public @Nullable User find(String userName) {
    User stored = users.find(userName);
    return stored == null ? null : shared.options.passwords().addedTo(stored);
  }

  /** Becomes the default user, and asks for a password if that needs one. */
  public void require() {
    User user = requireNonNull(find(User.DEFAULT));
    become(user);
    if (!(user.isEnabled() && user.takesAnyPassword()) && !isDue()) {
      requests = 0;
      deadline = shared.scheduler.after(MAX_MILLIS, connection::close);
    }
  }

  private void become(User user) {
    name = user.name();
    id = shared.options.passwords().idOf(user);
  }

  public boolean isDue() {
    return deadline != null;
  }

  public String name() {
    return name;
  }

  Caller caller() {
    return new Caller(connection.id, connection.database, name, id);
  }

  /** Checks the password at this place, and the user before it if there is one. */
  public void attempt(Request args, int index, boolean withUser) {
    String claimed = withUser ? args.text(index - 1) : User.DEFAULT;
    User user = find(claimed);
    if (!withUser && requireNonNull(user).takesAnyPassword()) {
      throw new ErrorReply(
          "ERR AUTH <password> called without any password configured for the default user. Are"
              + " you sure your configuration is correct?");
    }
    shared.budget.spend((long) Cost.BYTE * args.length(index));
    if (user == null || !user.accepts(args.bytes(index))) {
      var refusal =
          new AclLog.Refusal(
              "auth", "toplevel", "AUTH", withUser ? args.excerpt(index - 1) : claimed);
      connection.all.inspector.log(connection, refusal, shared.nowMicros() / 1000);
      throw new ErrorReply("WRONGPASS invalid username-password pair or user is disabled.");
    }
    become(user);
    end();
  }

  void end() {
    if (deadline != null) {
      deadline.cancel();
      deadline = null;
    }
  }

  void countRequest() {
    if (isDue() && !isRefreshed && ++requests > MAX_REQUESTS) {
      throw new ProtocolException("over " + MAX_REQUESTS + " requests without authentication");
    }
  }

  void requestTaken() {
    isRefreshed = false;
  }

  void checkBuffered(int bytes) {
    if (isDue() && bytes > MAX_BUFFERED_BYTES) {
      throw new ProtocolException("a request of over 16 KiB without authentication");
    }
  }

  void checkLoggedIn(Command command) {
    if (isDue() && !command.has(BEFORE_LOGIN)) {
      throw new ErrorReply("NOAUTH Authentication required.");
    }
  }

  /**
   * By this replica's users. What reaches the state machine is judged there again, in its order.
   */
  @Nullable Denial denial(Command command, Request request) {
    if (users.admitsAll(id)) {
      return null;
    }
    shared.budget.allow(shared.budget.work() + MAX_CHECK_WORK, Budget.NO_LIMIT);
    try {
      return Permissions.check(users, name, id, command, request, shared.budget);
    } catch (OverBudget tooCostly) {
      connection.transaction.spoil();
      throw new ErrorReply(
          "ERR the request is over the limit on the work of matching it with its user's patterns");
    } finally {
      shared.budget.allow(Budget.NO_LIMIT, Budget.NO_LIMIT);
    }
  }

  /** Whether the user is deleted, or has lost a channel that the connection listens to. */
  public boolean isRevoked() {
    User user = users.find(name, id);
    return !users.admitsAll(id) && (user == null || !connection.subscriber.isAllowedTo(user));
  }

  /**
   * Whether the request has to wait for {@link #refresh}: a change that another replica has just
   * confirmed must count.
   */
  boolean needsRefresh(Command command, Request request, boolean isDenied) {
    boolean isPlainHello =
        command.has(BEFORE_LOGIN) && request.is(0, "hello") && request.count() < 5;
    return (isDenied || (command.has(SEES_USERS) && !isPlainHello))
        && !isRefreshed
        && shared.cluster.version > 1
        && shared.cluster.loop.serving();
  }

  /** Suspends the connection until this replica has run all changes of users so far. */
  void refresh() {
    connection.suspend(new Connection.Pending() {});
    shared.cluster.loop.read(StoredKeys.SETTINGS, _ -> true, new Refresh());
  }

  private final class Refresh implements Completion<Boolean> {
    private final Scheduler.Timer timeout = shared.scheduler.after(REFRESH_MILLIS, this::end);
    private boolean hasEnded;

    @Override
    public void succeeded(Boolean result) {
      end();
    }

    @Override
    public void failed(RuntimeException failure) {
      end();
    }

    private void end() {
      if (!hasEnded) {
        hasEnded = true;
        timeout.cancel();
        isRefreshed = true;
        connection.resume();
      }
    }
  }
}
