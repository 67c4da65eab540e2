package dev.curia.replication;

import static org.awaitility.Awaitility.await;

import dev.curia.replication.Counters.Add;
import dev.curia.replication.machine.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Replicas of {@link Counters} in this process, on real sockets and files. */
final class TestCluster implements AutoCloseable {
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(10_000 + (int) (ProcessHandle.current().pid() % 100) * 100);

  final Map<String, String> members = new TreeMap<>();
  UnaryOperator<Replica.Builder<Add, Long, Long>> options = builder -> builder;

  private final Path root;
  private final Map<String, Replica<Add, Long, Long>> running = new TreeMap<>();

  TestCluster(Path root, String... names) {
    this.root = root;
    for (String name : names) {
      members.put(name, freeAddress());
    }
  }

  /**
   * Below the ports that the system hands out, so that no outgoing connection takes it meanwhile.
   */
  static String freeAddress() {
    while (true) {
      try (ServerSocket free =
          new ServerSocket(NEXT_PORT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return "127.0.0.1:" + free.getLocalPort();
      } catch (IOException taken) {
        // Try the next one.
      }
    }
  }

  TestCluster startAll() throws IOException {
    for (String name : members.keySet()) {
      start(name);
    }
    running.values().forEach(replica -> replica.ready().join());
    return this;
  }

  Replica<Add, Long, Long> start(String name) throws IOException {
    running.put(
        name, options.apply(Counters.builder().cluster(name, members)).open(directory(name)));
    return at(name);
  }

  Replica<Add, Long, Long> at(String name) {
    return running.get(name);
  }

  Path directory(String name) {
    return root.resolve(name);
  }

  long add(String replica, String counter, long delta) {
    return at(replica).submit(new Add(counter, delta)).join();
  }

  long get(String replica, String counter) {
    return at(replica).read(counter, state -> state.getOrDefault(counter, 0L)).join();
  }

  void stop(String name) {
    running.remove(name).close();
  }

  void wipe(String name) throws IOException {
    try (Stream<Path> files = Files.list(directory(name))) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
  }

  void awaitVoters(String replica, String... names) {
    until(
        () ->
            at(replica).status().serving()
                && at(replica).status().members().stream()
                    .filter(member -> member.voting() && member.reachable())
                    .map(Status.Member::name)
                    .toList()
                    .equals(List.of(names)));
  }

  static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(60)).until(condition);
  }

  @Override
  public void close() {
    List.copyOf(running.keySet()).forEach(this::stop);
  }
}
