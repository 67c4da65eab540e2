package dev.curia.replication.host;

import dev.curia.replication.machine.Status;
import dev.curia.replication.model.Program;
import dev.curia.replication.model.Settings;
import dev.curia.replication.node.Node;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.server.Completion;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What runs a node for a replica: real threads and sockets, or the test kit's simulation. */
public interface Driver<C, V, R> {
  /** Starts a driver. */
  interface Opener<C, V, R> {
    /** Starts a node, whose changes are kept for a listener if it is to have one. */
    Driver<C, V, R> open(Settings settings, Program<C, V, R> program, boolean hasListener)
        throws IOException;
  }

  /** Makes a request of the node from any thread. The future completes outside the node. */
  <T> CompletableFuture<T> ask(long bytes, BiConsumer<Node<C, V, R>, Completion<T>> request);

  /** Runs a step that may block, without holding up the node or the caller. */
  <T> CompletableFuture<T> aside(Supplier<T> step);

  /** Starts to hand the listener what has been kept for it, and all that follows. */
  void listen(Consumer<Notice> listener);

  /** Completes when the replica first serves. */
  CompletableFuture<Boolean> ready();

  /** Completes when the replica has stopped and freed its directory. */
  CompletableFuture<Boolean> stopped();

  /** The node's status, from any thread. */
  Status status();

  /** Finishes what is in flight, writes the state down, and stops. */
  void close();
}
