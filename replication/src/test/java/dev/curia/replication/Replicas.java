package dev.curia.replication;

import static org.awaitility.Awaitility.await;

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
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Replicas in this process, on real sockets and files. */
class Replicas<C, V, R> implements AutoCloseable {
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(10_000 + (int) (ProcessHandle.current().pid() % 100) * 100);

  final Map<String, String> members = new TreeMap<>();
  UnaryOperator<Replica.Builder<C, V, R>> options = builder -> builder;

  /** The program that each replica is started with, by its name. */
  Function<String, Replica.Builder<C, V, R>> programs;

  private final Path root;
  private final Map<String, Replica<C, V, R>> running = new TreeMap<>();

  Replicas(Path root, Function<String, Replica.Builder<C, V, R>> programs, String... names) {
    this.programs = programs;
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

  Replicas<C, V, R> startAll() throws IOException {
    for (String name : members.keySet()) {
      start(name);
    }
    running.values().forEach(replica -> replica.ready().join());
    return this;
  }

  Replica<C, V, R> start(String name) throws IOException {
    running.put(
        name, options.apply(programs.apply(name).cluster(name, members)).open(directory(name)));
    return at(name);
  }

  Replica<C, V, R> at(String name) {
    return running.get(name);
  }

  Path directory(String name) {
    return root.resolve(name);
  }

  /** Stops the replica, and leaves its directory as kill -9 would have, once it was idle. */
  void kill(String name) throws IOException {
    Map<Path, byte[]> files = files(name);
    stop(name);
    restore(name, files);
  }

  Map<Path, byte[]> files(String name) throws IOException {
    Map<Path, byte[]> files = new TreeMap<>();
    try (Stream<Path> all = Files.list(directory(name))) {
      // Closing any handle of the lock file would drop this process's lock.
      for (Path file :
          all.filter(each -> Files.isRegularFile(each) && !each.endsWith("lock")).toList()) {
        files.put(file, Files.readAllBytes(file));
      }
    }
    return files;
  }

  void restore(String name, Map<Path, byte[]> files) throws IOException {
    wipe(name);
    for (Map.Entry<Path, byte[]> file : files.entrySet()) {
      Files.write(file.getKey(), file.getValue());
    }
  }

  void stop(String name) {
    running.remove(name).close();
  }

  void wipe(String name) throws IOException {
    try (Stream<Path> files = Files.list(directory(name))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.delete(file);
      }
    }
  }

  void awaitVoters(String replica, String... names) {
    until(() ->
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
