package dev.curia.cli.server;

import dev.curia.replication.machine.RemovedException;
import dev.curia.server.Server;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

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
    running.forEach(Server::close);
    Runtime.getRuntime().halt(0);
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(onSignal);
      running.forEach(Server::close);
    } catch (IllegalStateException shuttingDown) {
      // The hook is closing them.
    }
  }
}
