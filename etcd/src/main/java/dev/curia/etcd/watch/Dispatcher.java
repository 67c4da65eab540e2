package dev.curia.etcd.watch;

import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.machine.EtcdMachine;
import dev.curia.etcd.store.Change;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.Set;

/**
 * Tells subscribers of new changes, and gives streams their turns, in slices that leave the thread
 * free for the replica. Nothing is sent from the middle of a revision.
 */
public final class Dispatcher implements EtcdMachine.Observer {
  private static final int STEPS_PER_SLICE = 50_000;

  /** Past this, subscribers are sent to the history, which has the same changes. */
  private static final int MAX_UNTOLD = 1 << 20;

  private final Backend backend;
  private final SpanIndex index = new SpanIndex();
  private final Queue<Change> untold = new ArrayDeque<>();
  private final Set<Subscriber> touched = new LinkedHashSet<>();
  private final SequencedSet<WatchStream> wantingTurn = new LinkedHashSet<>();
  private final Set<WatchStream> awaitingRevision = new LinkedHashSet<>();
  final Set<WatchStream> streams = new LinkedHashSet<>();
  final Events events = new Events();
  int watchers;
  private long latest;
  private long lastTold;
  private boolean isScheduled;
  private boolean haveUsersChanged;

  public Dispatcher(Backend backend) {
    this.backend = backend;
    latest = backend.data().history().revision();
  }

  /** The revision up to which subscribers have heard of every change. */
  long told() {
    return untold.isEmpty() ? latest : untold.element().revision - 1;
  }

  /** It hears of every change that is made from now on, and perhaps of some that were just made. */
  public void subscribe(Subscriber subscriber) {
    index.add(subscriber);
  }

  public void unsubscribe(Subscriber subscriber) {
    index.remove(subscriber);
    touched.remove(subscriber);
  }

  @Override
  public void changed(Change change) {
    // Those that have gone from the queue may have been told, so the queue must have no gap either.
    if (untold.size() == MAX_UNTOLD) {
      dropAll();
    } else if (!untold.isEmpty() || !index.isEmpty()) {
      untold.add(change);
      schedule();
    }
    latest = change.revision;
  }

  @Override
  public void replaced() {
    dropAll();
    latest = backend.data().history().revision();
    usersChanged();
  }

  private void dropAll() {
    long revision = told();
    untold.clear();
    touched.clear();
    index.removeAll().forEach(subscriber -> subscriber.missed(revision));
  }

  @Override
  public void usersChanged() {
    haveUsersChanged = true;
    schedule();
  }

  /** Call it every few seconds. */
  public void notifyProgress() {
    streams.forEach(WatchStream::notifyProgress);
  }

  void wake(WatchStream stream) {
    wantingTurn.add(stream);
    schedule();
  }

  void wakeAtNextRevision(WatchStream stream) {
    awaitingRevision.add(stream);
  }

  void forget(WatchStream stream) {
    streams.remove(stream);
    wantingTurn.remove(stream);
    awaitingRevision.remove(stream);
  }

  private void schedule() {
    if (!isScheduled) {
      isScheduled = true;
      backend.scheduler().soon(this::run);
    }
  }

  private void run() {
    try {
      if (haveUsersChanged) {
        haveUsersChanged = false;
        List.copyOf(streams).forEach(WatchStream::checkRights);
      }
      if (tell()) {
        settle();
        giveTurns();
      }
    } finally {
      events.forget();
      isScheduled = !untold.isEmpty() || !wantingTurn.isEmpty();
      if (isScheduled) {
        // Unlike soon, this lets the sockets have their turn first.
        backend.scheduler().after(0, this::run);
      }
    }
  }

  /** Tells whether it has stopped between two revisions. */
  private boolean tell() {
    List<Subscriber> found = new ArrayList<>();
    for (int steps = 0; !untold.isEmpty(); found.clear()) {
      boolean isBetween = untold.element().revision != lastTold;
      if (steps > (isBetween ? STEPS_PER_SLICE : 2 * STEPS_PER_SLICE)) {
        return isBetween;
      }
      Change change = untold.remove();
      lastTold = change.revision;
      steps += index.find(change.key(), found);
      for (Subscriber subscriber : found) {
        if (subscriber.changed(change)) {
          touched.add(subscriber);
        } else {
          unsubscribe(subscriber);
        }
      }
    }
    return true;
  }

  private void settle() {
    List<Subscriber> heard = List.copyOf(touched);
    touched.clear();
    heard.forEach(subscriber -> subscriber.settle(told()));
    wantingTurn.addAll(awaitingRevision);
    awaitingRevision.clear();
  }

  private void giveTurns() {
    for (long steps = 0; steps < STEPS_PER_SLICE && !wantingTurn.isEmpty(); ) {
      steps += 10 + wantingTurn.removeFirst().takeTurn(told());
    }
  }
}
