package dev.curia.diskpaxos;

import dev.curia.diskpaxos.io.HostNotes;
import dev.curia.diskpaxos.io.Lane;
import dev.curia.diskpaxos.table.ExpiryWatch;
import dev.curia.diskpaxos.table.Grant;
import dev.curia.diskpaxos.table.LockTable;
import java.util.HashMap;
import java.util.List;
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

  /** They outlive a call, so that short tries add up. */
  private final Map<Integer, ExpiryWatch> watches = new HashMap<>();

  private volatile boolean isClosed;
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

  /** Notes a table that was just read, and gives those of its grants that have expired. */
  synchronized List<Grant> expired(int register, LockTable table) {
    if (table.grants().isEmpty()) {
      return List.of();
    }
    ExpiryWatch watch =
        watches.computeIfAbsent(register, _ -> new ExpiryWatch(HostNotes.read(noteOf(register))));
    long now = System.nanoTime();
    watch.saw(table, now);
    return table.grants().stream().filter(grant -> watch.hasExpired(grant, now)).toList();
  }

  /** Lets the next process on this host go on with the watch. */
  synchronized void saveWatch(int register) {
    ExpiryWatch watch = watches.get(register);
    if (watch != null) {
      HostNotes.write(noteOf(register), watch.encode());
    }
  }

  private String noteOf(int register) {
    return quorum.store() + "-" + register;
  }

  Future<?> schedule(Runnable renewal, long delayMillis) {
    return timer.schedule(() -> renewers.execute(renewal), delayMillis, TimeUnit.MILLISECONDS);
  }

  /** Either this sees that the store is closed, or {@link #close} sees the lease. */
  void opened(Lease lease) {
    open.add(lease);
    if (isClosed) {
      lease.close();
      throw Lane.closed();
    }
  }

  void ended(Lease lease) {
    open.remove(lease);
  }

  /** Releases every lock. */
  void close() {
    isClosed = true;
    open.forEach(lease -> lease.release(lost -> lost.complete("the store was closed")));
    timer.shutdownNow();
    renewers.shutdown();
  }
}
