package dev.curia.replication.host;

import dev.curia.replication.model.Limits;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.platform.NoticeQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries notices from the loop to a listener, which may be slow. */
final class ListenerThread {
  private static final Logger LOG = LoggerFactory.getLogger("curia");
  private static final long CLOSE_MILLIS = 3_000;

  private final String name;
  private final NoticeQueue queue;
  private volatile @Nullable Thread thread;
  private boolean isClosing;
  private volatile boolean isClosed;

  ListenerThread(String name, Limits limits) {
    this.name = name;
    this.queue = new NoticeQueue(limits);
  }

  synchronized void add(Notice notice) {
    queue.add(notice);
    notifyAll();
  }

  void start(Consumer<Notice> listener) {
    Thread started = new Thread(() -> deliver(listener), "curia-listener-" + name);
    started.setDaemon(true);
    thread = started;
    started.start();
  }

  private void deliver(Consumer<Notice> listener) {
    for (Notice notice = take(); notice != null && !isClosed; notice = take()) {
      try {
        listener.accept(notice);
      } catch (Throwable thrown) {
        if (!isClosed) {
          LOG.error("{}: the listener threw", name, thrown);
        }
      }
    }
  }

  /** Null at the end. */
  private synchronized @Nullable Notice take() {
    while (queue.isEmpty() && !isClosing) {
      try {
        wait();
      } catch (InterruptedException meantForTheListener) {
        // Only closing ends this thread.
      }
    }
    return queue.poll();
  }

  /** Lets the listener hear what is left, for up to 3 s. No call of it begins after that. */
  void close() throws InterruptedException {
    synchronized (this) {
      isClosing = true;
      notifyAll();
    }
    Thread running = thread;
    try {
      if (running != null && !running.equals(Thread.currentThread())) {
        running.join(CLOSE_MILLIS);
      }
    } finally {
      isClosed = true;
    }
  }
}
