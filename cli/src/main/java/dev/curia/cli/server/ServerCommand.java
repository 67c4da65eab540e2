package dev.curia.cli.server;

import dev.curia.cli.metrics.MetricsServer;
import dev.curia.cli.options.Api;
import dev.curia.cli.options.Sizes;
import dev.curia.etcd.EtcdServer;
import dev.curia.etcd.service.Retention;
import dev.curia.redis.RedisServer;
import dev.curia.replication.config.Address;
import dev.curia.replication.config.MemberList;
import dev.curia.server.Server;
import dev.curia.server.ServerBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code curia server} command. */
@Command(name = "server", description = "Run one replica of a cluster.", sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the required options.
public final class ServerCommand implements Callable<Integer> {
  /** The data, and room for requests, their copies and the collector. */
  private static final int HEAP_PER_DATA = 3;

  @Option(names = "--name", required = true, paramLabel = "NAME", description = "This replica.")
  private String name;

  @Option(
      names = "--data",
      required = true,
      paramLabel = "DIR",
      description = "Its directory, which is made if it is missing.")
  private Path data;

  @Option(
      names = "--cluster",
      required = true,
      paramLabel = "NAME=HOST:PORT,...",
      description = "Every replica. This one listens for peers at its own entry.")
  private String cluster;

  @Option(
      names = "--api",
      paramLabel = "API",
      description =
          "The clients to serve: redis (the default) or etcd. A cluster keeps the one that it began with.")
  private Api api = Api.REDIS;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where clients connect. Default: 127.0.0.1:6379, or for etcd's API port 2379.")
  private @Nullable String listen;

  @Option(
      names = "--advertise",
      paramLabel = "HOST:PORT",
      description =
          "The address that Sentinel, or etcd's list of members, gives clients. Default: --listen.")
  private @Nullable String advertise;

  @Option(
      names = "--master-name",
      paramLabel = "NAME",
      split = ",",
      description = "The name that Sentinel clients ask for. Default: mymaster,curia.")
  private @Nullable List<String> masterNames;

  @Option(
      names = "--witness",
      paramLabel = "DISK,...",
      description = "A store from 'curia lock init', so that one of two replicas can go on alone.")
  private @Nullable String witness;

  @Option(
      names = "--max-memory",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description =
          "Past this much data, writes that add more are refused. Default: about 40%% of the heap.")
  private @Nullable Long maxMemory;

  @Option(
      names = "--auto-compact",
      paramLabel = "KEEP",
      converter = Retentions.class,
      description =
          "For etcd's API: keep only so much history, such as 1h or 10000revisions. Default: all, until a client compacts.")
  private @Nullable Retention retention;

  @Option(
      names = "--io-threads",
      paramLabel = "N",
      description =
          "Threads for clients' sockets and TLS. Default: 0 on up to two cores, else half of the other cores, up to 4.")
  private @Nullable Integer ioThreads;

  @Option(
      names = "--metrics",
      paramLabel = "HOST:PORT",
      description = "Serve /metrics, /live and /ready here, over plain HTTP. Default: nowhere.")
  private @Nullable String metrics;

  @Option(
      names = "--skip",
      paramLabel = "COMMAND",
      split = ",",
      description =
          "Pass over a command that kills every replica, by the name in their logs. Give it to all.")
  private List<String> skipped = new ArrayList<>();

  @Mixin private SecurityOptions security;

  @Override
  public Integer call() throws IOException {
    // The JDK would otherwise keep a peer's old address for 30 s after it has moved. It reads these
    // at its first lookup.
    Security.setProperty("networkaddress.cache.ttl", "0");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    // One that comes during a long start has its turn afterwards.
    CompletableFuture<Server> started = new CompletableFuture<>();
    Hangup.handle(() -> security.reload(started.join(), name.strip()));
    Address clients = Address.parse(listen == null ? api.usualAddress() : listen);
    Map<String, String> members = MemberList.parse(cluster);
    List<Address> addresses = new ArrayList<>(List.of(clients));
    members.values().forEach(address -> addresses.add(Address.parseWithAnyPort(address)));
    Address watchers = metrics == null ? null : Address.parse(metrics);
    if (watchers != null) {
      addresses.add(watchers);
    }
    for (Address own : watchers == null ? List.of(clients) : List.of(clients, watchers)) {
      own.awaitOwnName(
          reason -> LoggerFactory.getLogger("curia").warn("{}: {}", name.strip(), reason));
    }
    ServerBuilder<?, ?> builder = builderFor(new InetSocketAddress(clients.host(), clients.port()));
    security.secure(builder, api, addresses);
    if (advertise != null) {
      builder.advertise(Address.parse(advertise).toString());
    }

    if (ioThreads != null) {
      builder.ioThreads(ioThreads);
    }
    if (maxMemory != null) {
      builder.maxMemory(fitting(maxMemory));
    }
    try (Servers servers = new Servers();
        MetricsServer http = watchers == null ? null : new MetricsServer(watchers)) {
      if (http != null) {
        builder.timings(http.timings());
      }
      Server server =
          servers.add(
              builder.start(replica -> {
                security.secure(replica.cluster(name, members));
                skipped.forEach(replica::skip);
                return (witness == null ? replica : replica.witness(witness)).open(data);
              }));
      if (http != null) {
        http.serve(server, data, security::expiry);
      }
      started.complete(server);
      LoggerFactory.getLogger("curia")
          .info("{}: listening for clients on {}", name.strip(), clients);
      return servers.await();
    }
  }

  private ServerBuilder<?, ?> builderFor(InetSocketAddress clients) {
    api.requireFor(Api.REDIS, "--master-name", masterNames != null);
    api.requireFor(Api.ETCD, "--auto-compact", retention != null);
    return switch (api) {
      case REDIS ->
          masterNames == null
              ? RedisServer.builder(clients)
              : RedisServer.builder(clients).masterNames(masterNames);
      case ETCD ->
          retention == null
              ? EtcdServer.builder(clients)
              : EtcdServer.builder(clients).retention(retention);
    };
  }

  private static long fitting(long maxMemory) {
    long heap = Runtime.getRuntime().maxMemory();
    if (maxMemory > heap / 2) {
      throw new IllegalArgumentException(
          "--max-memory is over half of the Java heap of %s; set CURIA_JAVA_OPTS=-Xmx%sm"
              .formatted(Sizes.format(heap), HEAP_PER_DATA * (1 + ((maxMemory - 1) >> 20))));
    }
    return maxMemory;
  }
}
