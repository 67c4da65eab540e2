package dev.curia.replication.platform;

import dev.curia.replication.change.Gap;
import dev.curia.replication.model.Limits;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Notices that wait. Past its limit they are all dropped, and one gap takes their place. */
public final class NoticeQueue {
  private final long maxBytes;
  private final Queue<Notice> notices = new ArrayDeque<>();
  private long bytes;

  /** An empty queue, for a replica with these limits. */
  public NoticeQueue(Limits limits) {
    this.maxBytes = limits.residentBytes();
  }

  /** Adds a notice at the end. */
  public void add(Notice notice) {
    if (bytes > maxBytes) {
      notices.clear();
      bytes = 0;
      add(new Notice.Missed(Gap.OVERFLOW));
    }
    notices.add(notice);
    bytes += notice.bytes();
  }

  /** Takes the oldest, if there is any. */
  public @Nullable Notice poll() {
    Notice oldest = notices.poll();
    bytes -= oldest == null ? 0 : oldest.bytes();
    return oldest;
  }

  /** Whether none waits. */
  public boolean isEmpty() {
    return notices.isEmpty();
  }
}
