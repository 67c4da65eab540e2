package dev.curia.replication;

import dev.curia.replication.host.Host;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.ReplicaLoop;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.node.Node;
import java.util.function.Function;

/** A replica's node, which gets a turn after each request. */
record LoopView<C, V, R>(Host<C, V, R> host) implements ReplicaLoop<C, V, R> {
  @Override
  public void submit(C command, Completion<R> completion) {
    node().submit(command, completion);
    host.wake();
  }

  @Override
  public <T> void read(Key key, Function<StateView<V>, T> query, Completion<T> completion) {
    node().read(key, query, completion);
    host.wake();
  }

  @Override
  public <T> T peek(Function<StateView<V>, T> query) {
    return node().peek(query);
  }

  @Override
  public boolean serving() {
    return node().serving();
  }

  @Override
  public Status status() {
    return node().status();
  }

  private Node<C, V, R> node() {
    if (!host.eventLoop().inEventLoop()) {
      throw new IllegalStateException("a ReplicaLoop works only on its replica's event loop");
    }
    return host.node();
  }
}
