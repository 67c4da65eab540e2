package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.change;
import static dev.curia.redis.client.connection.LocalAction.query;
import static dev.curia.redis.command.Command.Flag.SEES_USERS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Status;
import dev.curia.replication.server.Completion;
import dev.curia.server.admin.Administration.Download;
import dev.curia.server.admin.StatusText;
import dev.curia.server.admin.VerificationText;
import java.util.List;
import java.util.function.Consumer;

/**
 * The CURIA command, through which the command line changes members, takes backups and compares
 * replicas.
 */
public final class AdminCommands {
  public static final List<Command> COMMANDS =
      List.of(
          query(
              "curia|members",
              2,
              (c, args, reply) -> members(c.shared.cluster.loop.status(), reply)),
          change("curia|add", 4, AdminCommands::add).with(SEES_USERS),
          change("curia|remove", 3, AdminCommands::remove).with(SEES_USERS),
          change("curia|backup", 2, AdminCommands::backup).with(SEES_USERS),
          change("curia|verify", 2, AdminCommands::verify));

  private AdminCommands() {}

  private static void members(Status status, Reply reply) {
    reply.bulk(StatusText.of(status).getBytes(UTF_8));
  }

  private static void add(Connection connection, Request args, Reply reply) {
    connection.shared.administration.addMember(
        text(args, 2), text(args, 3), awaitMembers(connection));
  }

  private static void remove(Connection connection, Request args, Reply reply) {
    connection.shared.administration.removeMember(text(args, 2), awaitMembers(connection));
  }

  private static String text(Request args, int index) {
    return new String(args.bytes(index), UTF_8);
  }

  private static Completion<Status> awaitMembers(Connection connection) {
    return await(
        connection,
        status -> {
          members(status, connection.reply);
          connection.resume();
        });
  }

  private static void backup(Connection connection, Request args, Reply reply) {
    connection.shared.administration.backup(
        await(connection, download -> new Transfer(connection, download).start()));
  }

  private static void verify(Connection connection, Request args, Reply reply) {
    connection.shared.administration.verify(
        await(
            connection,
            verification -> {
              connection.reply.bulk(VerificationText.of(verification).getBytes(UTF_8));
              connection.resume();
            }));
  }

  /** Suspends the connection until the answer comes, and passes on the reason for a failure. */
  private static <T> Completion<T> await(Connection connection, Consumer<T> then) {
    connection.suspend(new Connection.Pending() {});
    return new Completion<>() {
      @Override
      public void succeeded(T result) {
        then.accept(result);
      }

      @Override
      public void failed(RuntimeException failure) {
        connection.reply.error("ERR " + failure.getMessage());
        connection.resume();
      }
    };
  }

  /** Sends a backup as one string, reading no faster than the client does. */
  private static final class Transfer implements Connection.Pending, Completion<byte[]> {
    private final Connection connection;
    private final Download download;
    private long remaining;
    private boolean reading;

    Transfer(Connection connection, Download download) {
      this.connection = connection;
      this.download = download;
      this.remaining = download.size();
    }

    void start() {
      if (connection.isClosed()) {
        download.close();
        return;
      }
      connection.suspend(this);
      connection.reply.bulkHeader(remaining);
      succeeded(new byte[0]);
    }

    @Override
    public void succeeded(byte[] chunk) {
      reading = false;
      if (connection.isClosed()) {
        return;
      }
      remaining -= chunk.length;
      connection.send(chunk);
      if (remaining == 0) {
        connection.send(new byte[] {'\r', '\n'});
        download.close();
        connection.resume();
      } else {
        connection.flush();
        drained();
      }
    }

    @Override
    public void drained() {
      if (!reading && !connection.isClosed() && connection.backlogBytes() == 0) {
        reading = true;
        download.read(this);
      }
    }

    /** The string's length is already sent, so only a broken connection can say that it failed. */
    @Override
    public void failed(RuntimeException failure) {
      connection.close();
    }

    @Override
    public void closed() {
      download.close();
    }
  }
}
