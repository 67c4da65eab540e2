package dev.curia.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.Replica;
import dev.curia.replication.config.Credentials;
import dev.curia.server.admin.Timings;
import dev.curia.server.port.ClientPort;
import dev.curia.server.port.Loops;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Describes a server.
 *
 * @param <B> the type of the builder itself
 * @param <S> that of the server
 */
public abstract class ServerBuilder<B extends ServerBuilder<B, S>, S extends Server> {
  private static final int MAX_PASSWORD_BYTES = 4096;
  private static final int MAX_IO_THREADS = 64;

  private final InetSocketAddress listen;
  private @Nullable String advertised;
  private long maxMemoryBytes;
  private int ioThreads = Loops.usualCount();

  private List<String> passwords = List.of();
  private Timings timings = Timings.NONE;
  private ClientPort.@Nullable TlsFiles tls;

  /** A server for clients at this address. */
  protected ServerBuilder(InetSocketAddress listen) {
    this.listen = listen;
  }

  @SuppressWarnings("unchecked")
  private B self() {
    return (B) this;
  }

  /** Sets the {@code HOST:PORT} that clients are told of. The default is where it listens. */
  public B advertise(String hostAndPort) {
    advertised = hostAndPort.strip();
    if (!advertised.matches("[!-~]+:\\d{1,5}")) {
      throw new IllegalArgumentException("the address to advertise must be HOST:PORT");
    }
    return self();
  }

  /**
   * Sets the size of the data past which writes are refused. See {@link Replica.Builder#maxMemory}.
   */
  public B maxMemory(long bytes) {
    long heapBytes = Runtime.getRuntime().maxMemory();
    if (bytes < 1 || bytes > heapBytes / 2) {
      throw new IllegalArgumentException(
          "the memory for data must be above zero and at most half the Java heap, which has %d MiB; -Xmx sets the heap"
              .formatted(heapBytes >> 20));
    }
    maxMemoryBytes = bytes;
    return self();
  }

  /**
   * Sets how many threads serve clients' sockets. With 0 the replica's own thread does, which is
   * the default on up to two cores. On more it is half of the other cores, and at most 4.
   */
  public B ioThreads(int count) {
    if (count < 0 || count > MAX_IO_THREADS) {
      throw new IllegalArgumentException(
          "the number of I/O threads must be 0 to " + MAX_IO_THREADS);
    }
    ioThreads = count;
    return self();
  }

  /** Requires a login, and gives these passwords to Redis's default user, or to etcd's root. */
  public B passwords(List<String> accepted) {
    passwords = checked(accepted);
    return self();
  }

  /**
   * Checks passwords that are to replace these. Whether a login is needed is settled at the start.
   */
  public static List<String> replacement(List<String> old, List<String> fresh) {
    if (old.isEmpty() != fresh.isEmpty()) {
      throw new IllegalArgumentException(
          "it takes a restart to require passwords, or to stop that");
    }
    return checked(fresh);
  }

  private static List<String> checked(List<String> accepted) {
    for (String password : accepted) {
      if (password.isEmpty() || password.getBytes(UTF_8).length > MAX_PASSWORD_BYTES) {
        throw new IllegalArgumentException(
            "a password must have 1 to " + MAX_PASSWORD_BYTES + " bytes");
      }
    }
    return List.copyOf(accepted);
  }

  /** The passwords that were given. */
  protected final List<String> passwords() {
    return passwords;
  }

  /** Has this told how long requests, commits and syncs take. */
  public B timings(Timings recorder) {
    timings = recorder;
    return self();
  }

  /** The recorder that was given. */
  protected final Timings timings() {
    return timings;
  }

  /** Has clients use TLS. The files are as for {@link Replica.Builder#tls}. */
  public B tls(Path certificateChain, Path privateKey) throws IOException {
    Credentials.keyOf(certificateChain, privateKey);
    tls =
        () ->
            finish(
                SslContextBuilder.forServer(
                    Credentials.keyOf(certificateChain, privateKey),
                    Credentials.certificatesIn(certificateChain)));
    return self();
  }

  /**
   * Opens the replica and serves clients. It does not wait for a quorum.
   *
   * @throws IOException if the port is taken, or the replica does not open
   */
  public final S start(Server.Opener opener) throws IOException {
    ClientPort port = new ClientPort(listen, ioThreads, tls);
    try {
      return serve(port, replica -> opener.open(described(replica, port.address())));
    } catch (IOException | RuntimeException failure) {
      port.abandon();
      throw failure;
    }
  }

  /** Completes the settings for TLS. */
  protected SslContext finish(SslContextBuilder settings) throws IOException {
    return settings.build();
  }

  /** Opens a replica of the server's machine through the opener, and serves it at the port. */
  protected abstract S serve(ClientPort port, Server.Opener opener) throws IOException;

  private Replica.Builder<?, ?, ?> described(
      Replica.Builder<?, ?, ?> replica, InetSocketAddress bound) {
    if (maxMemoryBytes > 0) {
      replica.maxMemory(maxMemoryBytes);
    }
    // The wildcard address would tell a client nothing.
    String own = bound.getAddress().isAnyLocalAddress() ? "" : NetUtil.toSocketAddressString(bound);
    return replica.onSync(timings::synced).announce(Objects.requireNonNullElse(advertised, own));
  }
}
