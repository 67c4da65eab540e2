package dev.curia.diskpaxos;

import dev.curia.diskpaxos.table.ExpiryWatch;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** What the locks of one open store share. An idle lease has no thread. */
final class Leases {
  final Quorum quorum;

  private final Set<Lease> open = ConcurrentHashMap.newKeySet();
  private final Map<Integer, ExpiryWatch> watches = new ConcurrentHashMap<>();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Leases::newThread);

  /** One stuck renewal must not delay another, so each gets a thread while it runs. */
  private final ExecutorService renewers = Executors.newCachedThreadPool(Leases::newThread);

  Leases(Quorum quorum) {
    this.quorum = quorum;
    timer.setRemoveOnCancelPolicy(true);
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "curia-lease");
    thread.setDaemon(true);
    return thread;
  }

  /** Outlives a call, so that short tries add up. Callers synchronize on it. */
  ExpiryWatch watch(int register) {
    return watches.computeIfAbsent(register, _ -> new ExpiryWatch());
  }

  Future<?> schedule(Runnable renewal, long delayMillis) {
    return timer.schedule(() -> renewers.execute(renewal), delayMillis, TimeUnit.MILLISECONDS);
  }

  void opened(Lease lease) {
    open.add(lease);
  }

  void ended(Lease lease) {
    open.remove(lease);
  }

  /** Releases every lock. */
  void close() {
    open.forEach(Lease::close);
    timer.shutdownNow();
    renewers.shutdown();
  }
}
