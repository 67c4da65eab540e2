package dev.curia.redis;

import dev.curia.redis.client.Clients;
import dev.curia.redis.client.connection.Options;
import dev.curia.redis.client.push.Sentinel;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.redis.data.Value;
import dev.curia.redis.machine.Outcome;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.NettyLoop;
import dev.curia.replication.Replica;
import dev.curia.replication.machine.Status;
import dev.curia.server.Server;
import dev.curia.server.ServerBuilder;
import dev.curia.server.admin.ReplicaAdministration;
import dev.curia.server.admin.Usage;
import dev.curia.server.port.ClientPort;
import dev.curia.server.port.LoopScheduler;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A replica that serves Redis clients. */
public final class RedisServer implements Server {
  private static final Duration QUORUM_WAIT = Duration.ofSeconds(2);

  /** Only a closed connection can say "perhaps", and most clients then send the request again. */
  private static final Duration OUTCOME_WAIT = Duration.ofSeconds(10);

  /** How long a close waits for clients to take their last replies. */
  private static final Duration FAREWELL = Duration.ofSeconds(2);

  private final Replica<Unit, Value, Outcome> replica;
  private final ClientPort port;
  private final Passwords passwords;
  private final Clients clients;
  private final EventLoop loop;
  private final ChannelGroup sockets;
  private final Channel listener;
  private final AtomicLong inTransit = new AtomicLong();

  private boolean closed;

  private RedisServer(
      Options options,
      RedisMachine machine,
      Replica<Unit, Value, Outcome> replica,
      ClientPort port) {
    NettyLoop<Unit, Value, Outcome> onLoop = NettyLoop.of(replica);
    loop = onLoop.eventLoop();
    var administration = new ReplicaAdministration(replica);

    this.replica = replica;
    this.port = port;
    passwords = options.passwords();
    clients =
        loop.submit(() ->
                Clients.start(machine, onLoop, new LoopScheduler(loop), administration, options))
            .syncUninterruptibly()
            .getNow();
    sockets = new DefaultChannelGroup(loop);
    listener = port.serve(loop, "-ERR max number of clients reached\r\n", this::accept);
  }

  private void accept(SocketChannel channel) {
    sockets.add(channel);
    channel.config().setAllowHalfClosure(true);
    channel.pipeline().addLast(new ClientChannel(clients, channel, loop, inTransit));
  }

  /** Starts to describe a server for clients at this address. Port 0 takes a free one. */
  public static Builder builder(InetSocketAddress listen) {
    return new Builder(listen);
  }

  /**
   * Does {@link Replica.Builder#salvage} for a stopped server's directory, without the commands of
   * these names.
   */
  public static Status.Figures salvage(Path directory, OutputStream out, String... skipped)
      throws IOException {
    var builder = describe(new RedisMachine());
    Stream.of(skipped).forEach(builder::skip);
    return builder.salvage(directory, out);
  }

  private static Replica.Builder<Unit, Value, Outcome> describe(RedisMachine machine) {
    return Replica.builder(machine).codecs(Unit.CODEC, RedisMachine.VALUE_CODEC, Outcome.CODEC);
  }

  @Override
  public InetSocketAddress address() {
    return port.address();
  }

  @Override
  public void reloadTls() throws IOException {
    replica.reloadTls();
    port.reloadTls();
  }

  @Override
  public void replacePasswords(List<String> accepted) {
    passwords.replace(accepted);
  }

  @Override
  public Replica<?, ?, ?> replica() {
    return replica;
  }

  @Override
  public Usage usage() {
    return clients.usage();
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    Promise<Boolean> steppedAside = loop.newPromise();
    loop.execute(() -> clients.stepAside(() -> steppedAside.setSuccess(true)));
    steppedAside.awaitUninterruptibly();
    listener.close().awaitUninterruptibly();
    loop.submit(clients::finish).awaitUninterruptibly();
    sockets.newCloseFuture().awaitUninterruptibly(FAREWELL.toMillis());
    replica.close();
  }

  /** Describes a server. */
  public static final class Builder extends ServerBuilder<Builder, RedisServer> {
    private boolean rescues;
    private List<String> masterNames = Sentinel.USUAL_NAMES;

    private Builder(InetSocketAddress listen) {
      super(listen);
    }

    /**
     * Gives the default user every right at this replica, and only those passwords, whatever ACL
     * SETUSER has said.
     */
    public Builder rescueDefaultUser() {
      rescues = true;
      return this;
    }

    /**
     * Sets the names under which Sentinel's commands list the cluster. The default is {@code
     * mymaster} and {@code curia}.
     */
    public Builder masterNames(List<String> names) {
      masterNames = names.stream().map(String::strip).toList();
      if (masterNames.isEmpty()
          || !masterNames.stream().allMatch(name -> name.matches("[!-~]{1,128}"))) {
        throw new IllegalArgumentException(
            "a master's name must be 1 to 128 ASCII characters, with no space");
      }
      return this;
    }

    @Override
    protected RedisServer serve(ClientPort port, Opener opener) throws IOException {
      RedisMachine machine = new RedisMachine();
      var builder = describe(machine).quorumWait(QUORUM_WAIT).outcomeWait(OUTCOME_WAIT);
      @SuppressWarnings("unchecked") // It was opened from that builder.
      var replica = (Replica<Unit, Value, Outcome>) opener.open(builder);
      var options =
          new Options(
              Math.min(Options.MAX_CONNECTIONS, ClientPort.MAX_SOCKETS),
              new Passwords(passwords(), rescues),
              masterNames,
              port.address().getPort(),
              timings());
      return new RedisServer(options, machine, replica, port);
    }
  }
}
