package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks one epoch's stable records, of all replicas and all ballots, as they come to be. */
final class Invariants {
  private final boolean forgets;
  private final Map<Long, Known> commands = new HashMap<>();
  private final List<Known> ordered = new ArrayList<>();

  private static final class Known {
    final long id;
    final List<Decision> records = new ArrayList<>(1);
    final Map<Long, Long> offers = new HashMap<>(2);
    @Nullable Body body;
    long time = Times.NONE;

    Known(long id) {
      this.id = id;
    }

    Body body() {
      return Objects.requireNonNull(body);
    }

    boolean isBelow(Known other) {
      return Times.below(time, id, other.time, other.id);
    }

    @Override
    public String toString() {
      return Ids.toString(id);
    }
  }

  /** Where replicas forget, a checkpoint's barrier stands in for all that is below it. */
  Invariants(boolean forgets) {
    this.forgets = forgets;
  }

  /** The view of one process. Its own fast decision counts once it acts on it or reads it back. */
  final class View {
    private final int self;
    private final Map<Long, Decision> held = new HashMap<>();
    private final Map<Long, Long> run = new HashMap<>();

    View(int self) {
      this.self = self;
    }

    void appended(Entry entry) {
      if (entry instanceof Entry.Learned learned
          && learned.decision().ballot() == 0
          && Ids.proposer(learned.id()) == self) {
        held.put(learned.id(), learned.decision());
      } else if (!(entry instanceof Entry.Accepted)) {
        replayed(entry);
      }
    }

    void replayed(Entry entry) {
      if (entry instanceof Entry.Seen seen) {
        seen(known(seen.id()), seen.body());
      } else if (entry instanceof Entry.Learned learned) {
        decided(known(learned.id()), learned.decision());
      }
    }

    void sent(Message message) {
      if (message instanceof Message.Stable stable) {
        decided(known(stable.id()), stable.decision());
      } else if (message instanceof Message.Accept accept) {
        offered(known(accept.id()), accept.ballot(), accept.time());
      }
    }

    void running(long id, long time) {
      Decision own = held.remove(id);
      if (own != null) {
        decided(known(id), own);
      }
      agree(known(id), time);
      if (run.put(id, time) != null) {
        throw new Violation("ExactlyOnce", Ids.toString(id) + " runs twice in one process");
      }
    }
  }

  private Known known(long id) {
    return commands.computeIfAbsent(id, Known::new);
  }

  private static void seen(Known command, Body body) {
    Body first = command.body;
    if (first == null) {
      command.body = body;
    } else if (first.t0() != body.t0() || first.payload().size() != body.payload().size()) {
      throw new Violation("UniqueIds", command + " has two bodies");
    }
  }

  private static void offered(Known command, long ballot, long time) {
    Long earlier = command.offers.put(ballot, time);
    if (earlier != null && earlier != time) {
      throw new Violation("OneValuePerBallot", command + " has two offers in ballot " + ballot);
    }
  }

  private static void agree(Known command, long time) {
    if (command.time != Times.NONE && command.time != time) {
      throw new Violation(
          "Agreement",
          "%s is decided as %s and as %s".formatted(command, value(command.time), value(time)));
    }
    command.time = time;
  }

  private static String value(long time) {
    return time == Times.NOOP ? "NOOP" : Long.toString(time);
  }

  private void decided(Known command, Decision decision) {
    agree(command, decision.time());
    if (!decision.isNoop() && !command.records.contains(decision)) {
      if (command.records.isEmpty()) {
        ordered.add(command);
      }
      command.records.add(decision);
      for (Known other : ordered) {
        if (other.isBelow(command)) {
          requireDependency(command, decision, other);
        } else if (command.isBelow(other) && command.records.size() == 1) {
          other.records.forEach(record -> requireDependency(other, record, command));
        }
      }
    }
  }

  private void requireDependency(Known high, Decision record, Known low) {
    if (record.deps().contains(low.id)
        || !high.body().footprint().conflictsWith(low.body().footprint())) {
      return;
    }
    for (Known barrier : forgets ? ordered : List.<Known>of()) {
      if (barrier.body().footprint().isAll()
          && low.isBelow(barrier)
          && barrier.isBelow(high)
          && record.deps().contains(barrier.id)) {
        return;
      }
    }
    throw new Violation(
        "GraphInvariant",
        "%s is decided below %s, but is not in its deps %s of ballot %d"
            .formatted(low, high, record.deps(), record.ballot()));
  }
}
