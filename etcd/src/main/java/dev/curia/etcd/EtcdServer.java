package dev.curia.etcd;

import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.grpc.Http2Link;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.EtcdMachine;
import dev.curia.etcd.machine.Outcome;
import dev.curia.etcd.service.Retention;
import dev.curia.etcd.service.Services;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.transport.Front;
import dev.curia.replication.NettyLoop;
import dev.curia.replication.Replica;
import dev.curia.replication.config.Credentials;
import dev.curia.replication.machine.Status;
import dev.curia.server.Server;
import dev.curia.server.ServerBuilder;
import dev.curia.server.admin.ReplicaAdministration;
import dev.curia.server.admin.Timings;
import dev.curia.server.admin.Usage;
import dev.curia.server.port.ClientPort;
import dev.curia.server.port.LoopScheduler;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A replica that serves etcd's clients. */
public final class EtcdServer implements Server {
  /** Long enough for one of a pair to go on alone, and within etcd's own limit on a request. */
  private static final Duration QUORUM_WAIT = Duration.ofSeconds(5);

  private static final Duration OUTCOME_WAIT = Duration.ofSeconds(7);

  /** How long a close waits for the calls in flight. */
  private static final Duration FAREWELL = Duration.ofSeconds(3);

  private static final int MAX_WAITING_HASHES = 256;

  /** One thread, so that a flood of logins leaves the replica a core. */
  private static final Executor HASHING =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_WAITING_HASHES),
          new DefaultThreadFactory("curia-passwords", true));

  private final Replica<Command, Entry, Outcome> replica;
  private final ClientPort port;
  private final EventLoop loop;
  private final Services services;
  private final Front front;
  private final Channel listener;
  private boolean closed;

  private EtcdServer(
      Replica<Command, Entry, Outcome> replica,
      EtcdMachine machine,
      Services.Options options,
      Timings timings,
      ClientPort port) {
    NettyLoop<Command, Entry, Outcome> onLoop = NettyLoop.of(replica);
    this.replica = replica;
    this.port = port;
    loop = onLoop.eventLoop();
    Backend backend = new Backend(onLoop, machine, new LoopScheduler(loop), timings);
    services =
        loop.submit(() -> new Services(backend, new ReplicaAdministration(replica), options))
            .syncUninterruptibly()
            .getNow();
    front = new Front(services, loop, replica.status().memory().heapBytes(), timings);
    listener = port.serve(loop, Front.REFUSAL, front::accept);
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
    var builder = new EtcdMachine().describe();
    Stream.of(skipped).forEach(builder::skip);
    return builder.salvage(directory, out);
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
    loop.submit(() -> services.replacePasswords(accepted)).syncUninterruptibly();
  }

  @Override
  public Replica<?, ?, ?> replica() {
    return replica;
  }

  @Override
  public Usage usage() {
    return front.usage(replica.status().memory());
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    listener.close().awaitUninterruptibly();
    // Clients hear that the connection is closing before their streams end, or they would retry on
    // it.
    Promise<Boolean> allClosed = loop.newPromise();
    loop.execute(() -> {
      front.close().addListener(_ -> allClosed.setSuccess(true));
      services.stop();
    });
    allClosed.awaitUninterruptibly(FAREWELL.toMillis());
    replica.close();
  }

  /** Describes a server. */
  public static final class Builder extends ServerBuilder<Builder, EtcdServer> {
    private Retention retention = new Retention.Everything();
    private final List<Path> authorities = new ArrayList<>();

    private Builder(InetSocketAddress listen) {
      super(listen);
    }

    /** Has the replica compact by itself. By default only clients do. */
    public Builder retention(Retention kept) {
      retention = kept;
      return this;
    }

    /**
     * Requires of each client a certificate from an authority in this PEM file, or in another that
     * is given, or else a password if there are any. It needs {@link #tls}.
     */
    public Builder trustClientsOf(Path authority) throws IOException {
      Credentials.certificatesIn(authority);
      authorities.add(authority);
      return this;
    }

    @Override
    protected SslContext finish(SslContextBuilder settings) throws IOException {
      if (!authorities.isEmpty()) {
        List<X509Certificate> trusted = new ArrayList<>();
        for (Path authority : authorities) {
          trusted.addAll(Credentials.certificatesIn(authority));
        }
        settings
            .trustManager(trusted)
            .clientAuth(passwords().isEmpty() ? ClientAuth.REQUIRE : ClientAuth.OPTIONAL);
      }
      return settings
          .applicationProtocolConfig(
              Http2Link.protocols(
                  ApplicationProtocolNames.HTTP_2, ApplicationProtocolNames.HTTP_1_1))
          .build();
    }

    @Override
    protected EtcdServer serve(ClientPort port, Opener opener) throws IOException {
      if (!port.hasTls() && !authorities.isEmpty()) {
        throw new IllegalArgumentException("clients' certificates need TLS");
      }
      EtcdMachine machine = new EtcdMachine();
      var options =
          new Services.Options(
              port.address().getPort(),
              port.hasTls(),
              passwords(),
              retention,
              HASHING,
              new SecureRandom());
      @SuppressWarnings("unchecked") // It was opened from that builder.
      var replica =
          (Replica<Command, Entry, Outcome>)
              opener.open(machine.describe().quorumWait(QUORUM_WAIT).outcomeWait(OUTCOME_WAIT));
      return new EtcdServer(replica, machine, options, timings(), port);
    }
  }
}
