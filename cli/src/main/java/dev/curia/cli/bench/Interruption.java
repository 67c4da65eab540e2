package dev.curia.cli.bench;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Notes Ctrl-C or SIGTERM, and keeps the process alive until it is closed. */
final class Interruption implements AutoCloseable {
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private volatile boolean happened;

  Interruption() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::holdExit, "curia-shutdown"));
  }

  private void holdExit() {
    happened = true;
    closed.join();
  }

  boolean happened() {
    return happened;
  }

  @Override
  public void close() {
    closed.complete(null);
  }
}
