package dev.curia.etcd.transport;

import com.google.protobuf.Message;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.api.Method;
import dev.curia.replication.machine.MalformedException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One HTTP request and its response, which carry one call. */
abstract class Exchange implements Call {
  /** The objects of a call, here and in the codec. */
  private static final long OBJECT_BYTES = 1024;

  private static final int HIGH_WATER_BYTES = 256 << 10;
  private static final Logger LOG = LoggerFactory.getLogger("curia");

  final Front front;
  private final Traffic.Account account;
  private final String token;
  private final String certificateName;
  private final boolean needsQuorum;
  private final long startNanos = System.nanoTime();
  private @Nullable Handler<Message> handler;
  private Method.Shape shape = Method.Shape.UNARY;
  private int requests;
  private long heldBytes;
  private long unsentBytes;
  private boolean isOver;
  private boolean isGone;

  Exchange(Front front, Traffic.Account account, Head head) {
    this.front = front;
    this.account = account;
    token = head.token();
    certificateName = head.certificateName();
    needsQuorum = head.needsQuorum();
    heldBytes = OBJECT_BYTES + token.length();
    account.add(heldBytes);
  }

  /** Takes some of the request's body. */
  abstract void read(ByteBuf bytes, boolean isLast);

  abstract void write(Message response);

  abstract void finish(@Nullable EtcdException failure);

  /** Takes some of the request's body, unless the call is over. */
  final void received(ByteBuf bytes, boolean isLast) {
    if (!isOver && account.isOpen()) {
      guard(() -> read(bytes, isLast));
    }
  }

  /**
   * Runs a step of the call, whose failure ends the call, or if its input is malformed the
   * connection.
   */
  final void guard(Runnable step) {
    try {
      step.run();
    } catch (EtcdException refusal) {
      fail(refusal);
    } catch (MalformedException malformed) {
      fail(
          Code.INVALID_ARGUMENT.because(
              "curia: the request is malformed: " + malformed.getMessage()));
      var _ = account.channel.close();
    } catch (RuntimeException bug) {
      LOG.error("A call failed with an unexpected error", bug);
      fail(Code.INTERNAL.because("curia: " + bug));
    }
  }

  @SuppressWarnings("unchecked") // Its requests are parsed as the method says.
  final void open(Method<?, ?> method) {
    shape = method.shape();
    handler =
        front.home.inEventLoop()
            ? (Handler<Message>) front.service.open(method, this)
            : new Relay(this, account.channel.eventLoop(), front.home, front.service, method);
  }

  final void deliver(Message request) {
    if (requests++ > 0 && shape != Method.Shape.MANY_BOTH_WAYS) {
      throw new MalformedException("the method takes one message");
    } else if (handler != null) {
      front.traffic.requests.increment();
      handler.request(request);
    }
  }

  final void endInput() {
    if (requests == 0 && shape != Method.Shape.MANY_BOTH_WAYS) {
      throw new MalformedException("it has no message");
    } else if (handler != null) {
      handler.inputEnded();
    }
  }

  final boolean isUnary() {
    return shape == Method.Shape.UNARY;
  }

  /** Holds the bytes against the connection until they have been written. */
  final void track(int bytes, ChannelFuture written) {
    unsentBytes += bytes;
    hold(bytes);
    var _ =
        written.addListener(_ -> {
          boolean wasFull = unsentBytes >= HIGH_WATER_BYTES;
          unsentBytes -= bytes;
          hold(-bytes);
          if (wasFull && isWritable() && handler != null) {
            guard(handler::drained);
          }
        });
  }

  /** The stream or the connection has closed. */
  final void gone() {
    close(true);
    hold(-heldBytes);
    isGone = true;
  }

  private void close(boolean cancelled) {
    Handler<Message> told = handler;
    isOver = true;
    handler = null;
    if (told != null) {
      told.closed(cancelled);
    }
  }

  @Override
  public final void send(Message response) {
    if (!isOver && account.isOpen()) {
      guard(() -> write(response));
    }
  }

  @Override
  public final void end() {
    conclude(null);
  }

  @Override
  public final void fail(EtcdException failure) {
    conclude(failure);
  }

  private void conclude(@Nullable EtcdException failure) {
    if (isOver) {
      return;
    }
    close(false);
    if (failure != null) {
      front.traffic.failed(failure.code);
    }
    if (isUnary()) {
      front.traffic.answered(System.nanoTime() - startNanos);
    }
    finish(failure);
  }

  @Override
  public final void hold(long bytes) {
    if (!isGone) {
      heldBytes += bytes;
      account.add(bytes);
    }
  }

  @Override
  public final boolean isWritable() {
    return !isOver && account.isOpen() && unsentBytes < HIGH_WATER_BYTES;
  }

  @Override
  public final String token() {
    return token;
  }

  @Override
  public final String certificateName() {
    return certificateName;
  }

  @Override
  public final boolean needsQuorum() {
    return needsQuorum;
  }
}
