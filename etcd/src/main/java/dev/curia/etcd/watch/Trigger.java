package dev.curia.etcd.watch;

import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.Span;
import dev.curia.server.port.Scheduler;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.function.LongConsumer;

/** Tells one of the server's own waits that something has changed in a span. */
public final class Trigger implements Subscriber {
  private static final int MAX_REVISIONS = 1024;

  private final Dispatcher dispatcher;
  private final Scheduler scheduler;
  private final Span span;
  private final LongConsumer action;
  private final SequencedSet<Long> revisions = new LinkedHashSet<>();
  private boolean isCancelled;

  /**
   * The action gets the revision of each change. Where some are left out, it gets the greatest
   * number.
   */
  public Trigger(Dispatcher dispatcher, Scheduler scheduler, Span span, LongConsumer action) {
    this.dispatcher = dispatcher;
    this.scheduler = scheduler;
    this.span = span;
    this.action = action;
    dispatcher.subscribe(this);
  }

  public void cancel() {
    isCancelled = true;
    dispatcher.unsubscribe(this);
  }

  @Override
  public Span span() {
    return span;
  }

  @Override
  public boolean changed(Change change) {
    revisions.add(revisions.size() < MAX_REVISIONS ? change.revision : Long.MAX_VALUE);
    return true;
  }

  @Override
  public void settle(long revision) {
    while (!revisions.isEmpty() && !isCancelled) {
      action.accept(revisions.removeFirst());
    }
  }

  @Override
  public void missed(long revision) {
    scheduler.soon(() -> {
      if (!isCancelled) {
        dispatcher.subscribe(this);
        revisions.add(Long.MAX_VALUE);
        settle(revision);
      }
    });
  }
}
