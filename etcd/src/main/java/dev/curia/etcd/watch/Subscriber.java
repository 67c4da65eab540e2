package dev.curia.etcd.watch;

import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.Span;

/** Hears of the changes in one span, in order. */
public interface Subscriber {
  Span span();

  /** Only notes the change. Returns false to hear no more. */
  boolean changed(Change change);

  /** It has heard of a change, and now of all up to this revision. */
  void settle(long revision);

  /** It will not hear of what followed this revision, and is no longer subscribed. */
  void missed(long revision);
}
