package dev.curia.diskpaxos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curia.diskpaxos.io.Lanes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The place of a store that may be missing, or be made anew, while a process runs. It keeps the
 * same threads throughout, where each {@link DiskStore#open} of a hung disk would leave one behind.
 */
public final class StoreSite implements AutoCloseable {
  private final Lanes lanes;
  private final long timeoutNanos;
  private @Nullable DiskStore last;

  /** Touches no disk. The timeout is that of {@link DiskStore#open(List, Duration)}. */
  public StoreSite(List<String> disks, Duration timeout) {
    this(DiskStore.lanes(disks), timeout);
  }

  StoreSite(Lanes lanes, Duration timeout) {
    this.lanes = lanes;
    this.timeoutNanos = NANOSECONDS.convert(timeout);
  }

  /** Opens the disks again, and returns the store that is there now. Close the site, not it. */
  public synchronized DiskStore current() throws IOException, InterruptedException {
    Quorum quorum = Quorum.connect(lanes, timeoutNanos);
    if (last == null || !last.id().equals(quorum.store())) {
      last = new DiskStore(quorum);
    }
    return last;
  }

  /** Releases the locks that are held in the latest store, and closes the disks. */
  @Override
  public synchronized void close() {
    if (last == null) {
      lanes.close();
    } else {
      last.close();
    }
  }
}
