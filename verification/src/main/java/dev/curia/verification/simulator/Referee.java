package dev.curia.verification.simulator;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Observer;
import dev.curia.replication.wire.PeerMessage;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** Holds every process to the {@link Invariants} of its epoch, and all to one series of epochs. */
final class Referee implements Watcher {
  private final boolean forgets;
  private final Map<Long, Epoch> epochs = new HashMap<>();
  private final Map<Long, Invariants> invariants = new HashMap<>();

  /** For each epoch, the timestamps that have run. */
  private final Map<Long, LongSummaryStatistics> times = new HashMap<>();

  /** The process that first asked each question of a quorum read. */
  private final Map<List<Object>, Incarnation> readers = new HashMap<>();

  Referee(boolean forgets) {
    this.forgets = forgets;
  }

  @Override
  public Observer observe(Incarnation incarnation) {
    Map<Long, Invariants.View> views = new HashMap<>();
    return new Observer() {
      @Override
      public void report(Event event, String text) {
        if (event == Event.REBUILDING) {
          views.clear();
        }
      }

      @Override
      public void appended(Epoch epoch, Entry entry) {
        view(epoch).appended(entry);
      }

      @Override
      public void replayed(Epoch epoch, Entry entry) {
        view(epoch).replayed(entry);
      }

      @Override
      public void running(Epoch epoch, Command command) {
        view(epoch).running(command.id(), command.time());
        requireRisingTime(epoch.number(), command.time());
      }

      @Override
      public void sent(String to, PeerMessage sent) {
        if (sent instanceof PeerMessage.Ordering ordering
            && !(ordering.message() instanceof Message.Progress)) {
          if (ordering.message() instanceof Message.Read read) {
            requireNewRead(incarnation, ordering.epoch(), read.number());
          }
          Invariants.View view = views.get(ordering.epoch());
          if (view != null) {
            view.sent(ordering.message());
          }
        }
      }

      private Invariants.View view(Epoch epoch) {
        return views.computeIfAbsent(epoch.number(), number -> enter(incarnation, epoch));
      }
    };
  }

  /** Nonces are drawn from timestamps, and in version 1 so is the time that commands see. */
  private void requireRisingTime(long epoch, long time) {
    times.computeIfAbsent(epoch, first -> new LongSummaryStatistics()).accept(time);
    LongSummaryStatistics before = times.get(epoch - 1);
    if (before != null && time <= before.getMax()) {
      throw new Violation("RisingTime", "epoch " + epoch + " runs a batch below the last one's");
    }
  }

  /** A late answer to the earlier process would pass for an answer to this one. */
  private void requireNewRead(Incarnation incarnation, long epoch, long number) {
    Incarnation first =
        readers.putIfAbsent(List.of(incarnation.machine, epoch, number), incarnation);
    if (first != null && !first.equals(incarnation)) {
      throw new Violation("UniqueReads", incarnation.machine + " numbers a read as it did before");
    }
  }

  private Invariants.View enter(Incarnation incarnation, Epoch epoch) {
    Epoch known = epochs.putIfAbsent(epoch.number(), epoch);
    if (known != null && !known.equals(epoch)) {
      throw new Violation(
          "OneEpoch", incarnation.machine + " is in " + epoch + ", not in " + known);
    }
    int self =
        epoch.members().stream().map(Member::name).toList().indexOf(incarnation.machine.name);
    return invariants.computeIfAbsent(epoch.number(), first -> new Invariants(forgets))
    .new View(self);
  }
}
