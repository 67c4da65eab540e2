package dev.curia.etcd.transport;

import com.google.protobuf.Message;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Service;
import dev.curia.server.port.Loops;
import io.netty.channel.EventLoop;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins a call whose socket has a loop of its own to the services, which live on the replica's. As
 * a {@link Handler} it is used on the socket's loop, and its {@link Home} on the other.
 */
final class Relay implements Handler<Message> {
  /** Of a stream's responses, so many may be on their way before the services are told to wait. */
  private static final int WINDOW_BYTES = 128 << 10;

  /** What a message costs while it waits, beyond its bytes. */
  private static final int MESSAGE_BYTES = 128;

  private final Exchange exchange;
  private final EventLoop socketLoop;
  private final EventLoop homeLoop;
  private final boolean isUnary;
  private final Home home = new Home();

  /** The responses that are written, of which the other side has not heard. */
  private long writtenBytes;

  private boolean wasEndedAtHome;

  @SuppressWarnings("unchecked") // Its requests are parsed as the method says.
  Relay(
      Exchange exchange,
      EventLoop socketLoop,
      EventLoop homeLoop,
      Service service,
      Method<?, ?> method) {
    this.exchange = exchange;
    this.socketLoop = socketLoop;
    this.homeLoop = homeLoop;
    isUnary = exchange.isUnary();
    atHome(() -> home.opened((Handler<Message>) service.open(method, home)));
  }

  private static long weight(Message message) {
    return (long) MESSAGE_BYTES + message.getSerializedSize();
  }

  private void atHome(Runnable step) {
    Loops.post(homeLoop, () -> home.guard(step));
  }

  private void atSocket(Runnable step) {
    Loops.post(socketLoop, step);
  }

  /** A request is charged while it waits, or a flood would fill the heap of a busy replica. */
  @Override
  public void request(Message request) {
    long bytes = weight(request);
    exchange.hold(bytes);
    atHome(() -> {
      // A unary call gives all back when it ends.
      if (!isUnary) {
        home.hold(-bytes);
      }
      home.tell(handler -> handler.request(request));
    });
  }

  @Override
  public void inputEnded() {
    atHome(() -> home.tell(Handler::inputEnded));
  }

  @Override
  public void drained() {
    long bytes = writtenBytes;
    if (bytes >= WINDOW_BYTES / 2 && exchange.isWritable()) {
      writtenBytes = 0;
      atHome(() -> home.written(bytes));
    }
  }

  @Override
  public void closed(boolean cancelled) {
    if (!wasEndedAtHome) {
      atHome(() -> home.close(cancelled));
    }
  }

  /** The call, as the services see it. */
  private final class Home implements Call {
    private @Nullable Handler<Message> handler;
    private long sentBytes;
    private boolean isOver;

    void opened(Handler<Message> opened) {
      handler = opened;
      if (isOver) {
        close(false);
      }
    }

    void tell(Consumer<Handler<Message>> news) {
      if (handler != null) {
        news.accept(handler);
      }
    }

    void guard(Runnable step) {
      try {
        step.run();
      } catch (RuntimeException failure) {
        conclude(() ->
            exchange.guard(() -> {
              throw failure;
            }));
      }
    }

    void written(long bytes) {
      boolean wasFull = !isWritable();
      sentBytes -= bytes;
      if (wasFull && isWritable()) {
        tell(Handler::drained);
      }
    }

    void close(boolean cancelled) {
      Handler<Message> told = handler;
      isOver = true;
      handler = null;
      if (told != null) {
        told.closed(cancelled);
      }
    }

    private void conclude(Runnable ending) {
      if (!isOver) {
        close(false);
        atSocket(() -> {
          wasEndedAtHome = true;
          ending.run();
        });
      }
    }

    @Override
    public void send(Message response) {
      if (!isOver) {
        long bytes = weight(response);
        sentBytes += bytes;
        atSocket(() -> {
          exchange.send(response);
          writtenBytes += bytes;
          drained();
        });
      }
    }

    @Override
    public void reply(Message response) {
      conclude(() -> exchange.reply(response));
    }

    @Override
    public void end() {
      conclude(exchange::end);
    }

    @Override
    public void fail(EtcdException failure) {
      conclude(() -> exchange.fail(failure));
    }

    @Override
    public void hold(long bytes) {
      atSocket(() -> exchange.hold(bytes));
    }

    @Override
    public boolean isWritable() {
      return !isOver && sentBytes < WINDOW_BYTES;
    }

    @Override
    public String token() {
      return exchange.token();
    }

    @Override
    public String certificateName() {
      return exchange.certificateName();
    }

    @Override
    public boolean needsQuorum() {
      return exchange.needsQuorum();
    }
  }
}
