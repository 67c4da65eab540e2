package dev.curia.verification.etcd;

import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.client.EtcdClient;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The responses of one stream, for a thread that waits for them.
 *
 * @param <R> a response
 */
public final class Responses<R> implements EtcdClient.Listener<R> {
  private static final long PATIENCE_SECONDS = 90;

  private final BlockingQueue<Supplier<R>> queue = new LinkedBlockingQueue<>();

  @Override
  public void response(R response) {
    queue.add(() -> response);
  }

  @Override
  public void ended(@Nullable EtcdException failure) {
    queue.add(() -> {
      throw failure == null ? Code.OK.because("the stream has ended") : failure;
    });
  }

  /** The next one. It throws {@link EtcdException} at the end of the stream. */
  public R take() {
    return take(Duration.ofSeconds(PATIENCE_SECONDS));
  }

  public R take(Duration patience) {
    try {
      Supplier<R> next = queue.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
      if (next == null) {
        throw Code.DEADLINE_EXCEEDED.because("the stream is silent");
      }
      return next.get();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
