package dev.curia.cli.server;

import dev.curia.replication.machine.RemovedException;
import dev.curia.server.Server;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.LoggerFactory;

/** Keeps servers running until one stops by itself, or the process is told to end. */
final class Servers implements AutoCloseable {
  private final Queue<Server> running = new ConcurrentLinkedQueue<>();
  private final Thread onSignal = new Thread(this::stopAndExit, "curia-shutdown");

  Servers() {
    Runtime.getRuntime().addShutdownHook(onSignal);
  }

  Server add(Server server) {
    running.add(server);
    return server;
  }

  /** Gives the exit status. A replica that stops by itself has already logged why. */
  int await() {
    CompletableFuture<?>[] ends =
        running.stream()
            .map(server -> server.replica().stopped())
            .toArray(CompletableFuture[]::new);
    return CompletableFuture.anyOf(ends)
        .handle((closed, failure) ->
            failure == null || failure.getCause() instanceof RemovedException ? 0 : 1)
        .join();
  }

  /** A stop that was asked for is a success, which the JVM would report as death by a signal. */
  private void stopAndExit() {
    closeAll();
    LoggerFactory.getLogger("curia").info("stopped, as a signal asked");
    Runtime.getRuntime().halt(0);
  }

  /** Side by side, or the last would warn that the first does not answer. */
  private void closeAll() {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      running.forEach(server -> threads.execute(server::close));
    }
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(onSignal);
      closeAll();
    } catch (IllegalStateException shuttingDown) {
      // The hook is closing them.
    }
  }
}
