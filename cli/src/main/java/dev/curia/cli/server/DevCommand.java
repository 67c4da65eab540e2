package dev.curia.cli.server;

import dev.curia.cli.options.Api;
import dev.curia.etcd.EtcdServer;
import dev.curia.redis.RedisServer;
import dev.curia.server.Server;
import dev.curia.server.ServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code curia dev} command. */
@Command(name = "dev", description = "Run three replicas on this machine, to try Curia out.")
public final class DevCommand implements Callable<Integer> {
  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final String HOST = "127.0.0.1";
  private static final int LAST_FIRST_PORT = 65533;

  @Option(
      names = "--api",
      paramLabel = "API",
      description = "The clients to serve: redis (the default) or etcd.")
  private Api api = Api.REDIS;

  @Option(
      names = "--port",
      paramLabel = "FIRST",
      description =
          "The first of the three ports for clients. Default: 6379, or for etcd's API 2379.")
  private @Nullable Integer chosenPort;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where the data is kept between runs. Default: curia-data, or curia-etcd-data.")
  private @Nullable Path chosenData;

  @Option(
      names = "--skip",
      paramLabel = "COMMAND",
      split = ",",
      description = "Pass over a command that kills the replicas, by the name in the log.")
  private List<String> skipped = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    int firstPort = chosenPort == null ? api.usualPort : chosenPort;
    Path data =
        chosenData != null
            ? chosenData
            : Path.of(api == Api.REDIS ? "curia-data" : "curia-etcd-data");
    if (firstPort < 1 || firstPort > LAST_FIRST_PORT) {
      throw new IllegalArgumentException("--port must be from 1 to " + LAST_FIRST_PORT);
    }
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
    Map<String, String> members = peerAddresses(firstPort);
    try (Servers servers = new Servers()) {
      List<CompletableFuture<?>> ready = new ArrayList<>();
      for (String name : NAMES) {
        var clients =
            new InetSocketAddress(
                InetAddress.getLoopbackAddress(), firstPort + NAMES.indexOf(name));
        ServerBuilder<?, ?> builder =
            api == Api.REDIS ? RedisServer.builder(clients) : EtcdServer.builder(clients);
        Server server =
            builder.start(replica -> {
              skipped.forEach(replica::skip);
              return replica
                  .heap(Runtime.getRuntime().maxMemory() / NAMES.size())
                  .cluster(name, members)
                  .open(data.resolve(name));
            });
        ready.add(servers.add(server).replica().ready());
      }
      var _ =
          CompletableFuture.allOf(ready.toArray(CompletableFuture[]::new))
              .thenRun(() -> welcome(firstPort, data));
      return servers.await();
    }
  }

  /**
   * Tries the clients' ports before any replica starts, and finds free ones for the peers, whose
   * addresses may change from run to run.
   */
  private Map<String, String> peerAddresses(int firstPort) throws IOException {
    List<ServerSocket> held = new ArrayList<>();
    Map<String, String> members = new TreeMap<>();
    try {
      for (int port = firstPort; port < firstPort + NAMES.size(); port++) {
        held.add(bind(port));
      }
      for (String name : NAMES) {
        ServerSocket free = bind(0);
        held.add(free);
        members.put(name, HOST + ":" + free.getLocalPort());
      }
    } finally {
      for (ServerSocket socket : held) {
        socket.close();
      }
    }
    return members;
  }

  private static ServerSocket bind(int port) throws IOException {
    try {
      return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new IOException(
          "cannot use port " + port + ": " + e.getMessage() + "; choose others with --port", e);
    }
  }

  private void welcome(int firstPort, Path data) {
    int lastPort = firstPort + NAMES.size() - 1;
    String client = api == Api.REDIS ? "redis-cli -p " : "etcdctl --endpoints " + HOST + ":";
    System.out.printf(
        Locale.ROOT,
        """
        Three replicas are ready on %s, ports %d to %d. Any of them takes writes:

          %s%2$d %s a 1
          %4$s%3$d get a

        The data is in %s. Ctrl-C stops them.
        """,
        HOST,
        firstPort,
        lastPort,
        client,
        api == Api.REDIS ? "set" : "put",
        data);
  }
}
