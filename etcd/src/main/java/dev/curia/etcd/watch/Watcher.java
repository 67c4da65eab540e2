package dev.curia.etcd.watch;

import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchEvent;
import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.Span;
import java.util.ArrayList;
import java.util.List;

/**
 * One watch. While it keeps up, it is a subscriber. When its client is slow it holds no queue: it
 * falls behind, and later reads on in the history.
 */
final class Watcher implements Subscriber {
  private static final int OBJECT_BYTES = 512;
  private static final int EVENT_BYTES = 64;
  private static final int MAX_PENDING_BYTES = 64 << 10;

  final long id;
  final Caller caller;
  final boolean takesFragments;
  private final WatchStream stream;
  private final Span span;
  private final boolean wantsPuts;
  private final boolean wantsDeletions;
  private final boolean wantsPrevious;
  private final boolean wantsProgress;
  private List<Change> pending = new ArrayList<>(0);
  private long pendingBytes;

  /** It needs no revision before this. While it is a subscriber, only an event moves it on. */
  long next;

  /** Whether it has had no event since the last notification of progress was due. */
  private boolean isQuiet = true;

  Watcher(long id, WatchCreateRequest request, Span span, Caller caller, WatchStream stream) {
    this.id = id;
    this.span = span;
    this.caller = caller;
    this.stream = stream;
    takesFragments = request.getFragment();
    wantsPuts = !request.getFiltersList().contains(WatchCreateRequest.Filter.NOPUT);
    wantsDeletions = !request.getFiltersList().contains(WatchCreateRequest.Filter.NODELETE);
    wantsPrevious = request.getPrevKv();
    wantsProgress = request.getProgressNotify();
  }

  long heapBytes() {
    return OBJECT_BYTES + span.start().length + (span.end() == null ? 0L : span.end().length);
  }

  @Override
  public Span span() {
    return span;
  }

  boolean wants(Change change) {
    return change.isDeletion() ? wantsDeletions : wantsPuts;
  }

  /** About the size of its event. */
  long bytesOf(Change change) {
    Change before = wantsPrevious ? change.before() : null;
    return EVENT_BYTES
        + change.key().length
        + change.value.length
        + (before == null ? 0L : before.key().length + before.value.length);
  }

  @Override
  public boolean changed(Change change) {
    if (change.revision < next) {
      return true;
    }
    // One that is filtered out counts too, so that a huge revision is soon rid of its subscribers.
    pendingBytes += wants(change) ? bytesOf(change) : 1;
    if (pendingBytes > MAX_PENDING_BYTES) {
      missed(change.revision - 1);
      return false;
    } else if (wants(change)) {
      pending.add(change);
    }
    return true;
  }

  @Override
  public void settle(long revision) {
    if (!pending.isEmpty() && !stream.isWritable()) {
      missed(revision);
    } else if (!pending.isEmpty()) {
      next = revision + 1;
      stream.send(this, takePending(), revision, false);
    }
    pendingBytes = 0;
  }

  @Override
  public void missed(long revision) {
    next = pending.isEmpty() ? Math.max(next, revision + 1) : takePending().getFirst().revision;
    pendingBytes = 0;
    stream.fallBehind(this);
  }

  private List<Change> takePending() {
    List<Change> taken = pending;
    pending = new ArrayList<>(0);
    return taken;
  }

  List<WatchEvent> eventsOf(List<Change> changes, Events events, long compacted) {
    isQuiet = false;
    return events.of(changes, wantsPrevious, compacted);
  }

  /** Whether it is due a notification of progress. This starts the next period. */
  boolean takeQuiet() {
    boolean wasQuiet = isQuiet;
    isQuiet = true;
    return wasQuiet && wantsProgress;
  }
}
