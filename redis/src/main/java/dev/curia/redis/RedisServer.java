package dev.curia.redis;

import dev.curia.redis.admin.Timings;
import dev.curia.redis.admin.Usage;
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
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A replica that serves Redis clients, on the replica's own thread. */
public final class RedisServer implements AutoCloseable {
  private static final Duration QUORUM_WAIT = Duration.ofSeconds(2);

  /** Only a closed connection can say "perhaps", and most clients then send the request again. */
  private static final Duration OUTCOME_WAIT = Duration.ofSeconds(10);

  /** How long a close waits for clients to take their last replies. */
  private static final Duration FAREWELL = Duration.ofSeconds(1);

  private final Replica<Unit, Value, Outcome> replica;
  private final InetSocketAddress address;
  private final Clients clients;
  private final EventLoop loop;
  private final ChannelGroup sockets;
  private final Channel listener;
  private boolean closed;

  /** Names the cluster and the directory, which the server leaves to its caller. */
  public interface Opener {
    /** Completes the description of the replica, and opens it. */
    Replica<?, ?, ?> open(Replica.Builder<?, ?, ?> builder) throws IOException;
  }

  private RedisServer(
      Builder settings,
      RedisMachine machine,
      Replica<Unit, Value, Outcome> replica,
      ClientPort port) {
    NettyLoop<Unit, Value, Outcome> onLoop = NettyLoop.of(replica);
    loop = onLoop.eventLoop();
    var administration = new ReplicaAdministration(replica);
    var options =
        new Options(
            Math.min(Options.MAX_CONNECTIONS, ClientPort.MAX_SOCKETS),
            new Passwords(settings.passwords, settings.rescues),
            settings.masterNames,
            port.address().getPort(),
            settings.timings);
    this.replica = replica;
    address = port.address();
    clients =
        loop.submit(() ->
                Clients.start(machine, onLoop, ClientPort.scheduler(loop), administration, options))
            .syncUninterruptibly()
            .getNow();
    sockets = new DefaultChannelGroup(loop);
    listener = port.serve(loop, clients, settings.tls, sockets);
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

  private static long heapBytes() {
    return Runtime.getRuntime().maxMemory();
  }

  /** Where it listens for clients. */
  public InetSocketAddress address() {
    return address;
  }

  /** The replica, to watch. Close the server, not the replica. */
  public Replica<?, ?, ?> replica() {
    return replica;
  }

  /** How much it holds and has served. Call it on the replica's {@link NettyLoop}. */
  public Usage usage() {
    return clients.usage();
  }

  /** Sends its clients elsewhere, answers the requests that it has, and closes the replica. */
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
  public static final class Builder {
    private final InetSocketAddress listen;
    private @Nullable String advertised;

    private long maxMemoryBytes;

    private List<String> passwords = List.of();
    private boolean rescues;
    private List<String> masterNames = Sentinel.USUAL_NAMES;
    private Timings timings = Timings.NONE;
    private @Nullable SslContext tls;

    private Builder(InetSocketAddress listen) {
      this.listen = listen;
    }

    /** Sets the {@code HOST:PORT} that Sentinel replies give. The default is where it listens. */
    public Builder advertise(String hostAndPort) {
      advertised = hostAndPort.strip();
      if (!advertised.matches("[!-~]+:\\d{1,5}")) {
        throw new IllegalArgumentException("the address to advertise must be HOST:PORT");
      }
      return this;
    }

    /**
     * Sets the size of the data past which writes are refused. See {@link
     * Replica.Builder#maxMemory}.
     */
    public Builder maxMemory(long bytes) {
      if (bytes < 1 || bytes > heapBytes() / 2) {
        throw new IllegalArgumentException(
            "the memory for data must be above zero and at most half the Java heap, which has %d MiB; -Xmx sets the heap"
                .formatted(heapBytes() >> 20));
      }
      maxMemoryBytes = bytes;
      return this;
    }

    /** Gives the default user these passwords, if there are any, beside those of ACL SETUSER. */
    public Builder passwords(List<String> accepted) {
      var _ = new Passwords(accepted, false);
      passwords = List.copyOf(accepted);
      return this;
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

    /** Has this told how long requests, commits and syncs take. */
    public Builder timings(Timings recorder) {
      timings = recorder;
      return this;
    }

    /** Has clients use TLS. The files are PEM, and the key is in PKCS #8. */
    public Builder tls(Path certificateChain, Path privateKey) throws IOException {
      tls = ClientTls.load(certificateChain, privateKey);
      return this;
    }

    /**
     * Opens the replica and serves clients. It does not wait for a quorum.
     *
     * @throws IOException if the port is taken, or the replica does not open
     */
    public RedisServer start(Opener opener) throws IOException {
      ClientPort port = new ClientPort(listen);
      RedisMachine machine = new RedisMachine();
      try {
        var builder =
            describe(machine)
                .quorumWait(QUORUM_WAIT)
                .outcomeWait(OUTCOME_WAIT)
                .onSync(timings::synced)
                .announce(announcement(port.address()));
        if (maxMemoryBytes > 0) {
          builder.maxMemory(maxMemoryBytes);
        }
        @SuppressWarnings("unchecked") // It was opened from that builder.
        var replica = (Replica<Unit, Value, Outcome>) opener.open(builder);
        return new RedisServer(this, machine, replica, port);
      } catch (IOException | RuntimeException failure) {
        port.abandon();
        throw failure;
      }
    }

    /** The wildcard address would tell a client nothing. */
    private String announcement(InetSocketAddress bound) {
      if (advertised != null) {
        return advertised;
      }
      return bound.getAddress().isAnyLocalAddress() ? "" : NetUtil.toSocketAddressString(bound);
    }
  }
}
