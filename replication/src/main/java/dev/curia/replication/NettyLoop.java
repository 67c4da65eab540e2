package dev.curia.replication;

import dev.curia.replication.host.Host;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.node.Node;
import dev.curia.replication.server.Completion;
import dev.curia.replication.server.ReplicaLoop;
import io.netty.channel.EventLoop;
import java.util.function.Function;

/**
 * A replica as seen from its own thread, for a server that serves its sockets there and so needs no
 * thread hop for a request. Other programs have no need of it.
 *
 * @param <C> a command
 * @param <V> a stored value
 * @param <R> the result of a command
 */
public final class NettyLoop<C, V, R> implements ReplicaLoop<C, V, R> {
  private final Host<C, V, R> host;

  private NettyLoop(Host<C, V, R> host) {
    this.host = host;
  }

  /** The loop of a replica that was opened on a directory. */
  public static <C, V, R> NettyLoop<C, V, R> of(Replica<C, V, R> replica) {
    if (replica.driver() instanceof Host<C, V, R> host) {
      return new NettyLoop<>(host);
    }
    throw new IllegalArgumentException("a replica of the test kit has no thread of its own");
  }

  /** The replica's thread. The other methods work only there. */
  public EventLoop eventLoop() {
    return host.eventLoop();
  }

  @Override
  public void submit(C command, Completion<R> completion) {
    node().submit(command, completion);
    host.wake();
  }

  @Override
  public <T> void read(Keys keys, Function<StateView<V>, T> query, Completion<T> completion) {
    node().read(keys, query, completion);
    host.wake();
  }

  @Override
  public <T> void readLocal(Function<StateView<V>, T> query, Completion<T> completion) {
    node().readLocal(query, completion);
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
