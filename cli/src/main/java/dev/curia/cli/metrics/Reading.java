package dev.curia.cli.metrics;

import dev.curia.replication.NettyLoop;
import dev.curia.replication.machine.Status;
import dev.curia.server.Server;
import dev.curia.server.admin.Usage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** What a server says of itself at one moment. */
record Reading(Status status, Usage usage) {
  private static final int PATIENCE_SECONDS = 3;

  static final String STUCK = "the replica's thread has not answered in " + PATIENCE_SECONDS + " s";

  /** Nothing, if the replica's thread is stuck or has ended. */
  static Optional<Reading> take(Server server) {
    try {
      return CompletableFuture.supplyAsync(
              () -> Optional.of(new Reading(server.replica().status(), server.usage())),
              NettyLoop.of(server.replica()).eventLoop())
          .completeOnTimeout(Optional.empty(), PATIENCE_SECONDS, TimeUnit.SECONDS)
          .join();
    } catch (RejectedExecutionException closed) {
      return Optional.empty();
    }
  }
}
