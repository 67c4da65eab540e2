package dev.curia.verification.simulator;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Observer;
import dev.curia.replication.wire.Frame;
import dev.curia.replication.wire.PeerMessage;
import dev.curia.testkit.world.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Records a run, to show it as text or as a sequence diagram. Timestamps are shown by their rank in
 * the run: t1, t2 and so on. Heartbeats are left out.
 */
final class Trace implements Watcher {
  private final Timeline timeline;
  private final List<Line> lines = new ArrayList<>();
  private final TreeSet<Long> times = new TreeSet<>();
  private final CRC32C traffic = new CRC32C();

  /** A message if it has a sender, and otherwise a note, which may be a detail. */
  private record Line(
      long micros, @Nullable Machine from, Machine at, boolean detail, Supplier<String> text) {}

  Trace(Timeline timeline) {
    this.timeline = timeline;
  }

  /** Forgets the steps so far. */
  void clear() {
    lines.clear();
    times.clear();
  }

  /** Every step, and last a checksum of every frame. */
  String text() {
    StringBuilder out = new StringBuilder();
    for (Line line : lines) {
      String where = line.from == null ? line.at + "     " : line.at + " <- " + line.from;
      out.append(
          String.format(
              Locale.ROOT, "%10.3f ms  %s  %s\n", line.micros / 1e3, where, line.text.get()));
    }
    return out + "checksum of all frames: " + Long.toHexString(traffic.getValue()) + "\n";
  }

  /** A Mermaid diagram, with each message at the moment of its arrival. */
  String diagram() {
    StringBuilder out = new StringBuilder("sequenceDiagram\n");
    lines.stream()
        .map(line -> line.at.name)
        .distinct()
        .sorted()
        .forEach(name -> out.append("  participant " + name + "\n"));
    for (Line line : lines) {
      if (!line.detail) {
        out.append(
            line.from == null ? "  Note over " + line.at : "  " + line.from + "->>" + line.at);
        out.append(": " + line.text.get().replace(';', ',') + "\n");
      }
    }
    return out.toString();
  }

  @Override
  public void happened(Machine machine, String what) {
    add(null, machine, false, () -> what);
  }

  @Override
  public void delivered(Machine from, Machine to, byte[] frame) {
    traffic.update(frame, 0, frame.length);
    for (PeerMessage sent : Frame.decode(frame).messages()) {
      if (sent instanceof PeerMessage.Ordering ordering) {
        if (!(ordering.message() instanceof Message.Progress)) {
          add(from, to, false, () -> in(ordering.epoch()) + describe(ordering.message()));
        }
      } else if (sent instanceof PeerMessage.SnapshotPiece piece) {
        add(from, to, false, () -> "snapshot piece at " + piece.offset());
      } else if (sent instanceof PeerMessage.Join || sent instanceof PeerMessage.Dismissal) {
        add(from, to, false, sent::toString);
      }
    }
  }

  @Override
  public Observer observe(Incarnation incarnation) {
    return new Observer() {
      @Override
      public void report(Event event, String text) {
        add(null, incarnation.machine, false, () -> text);
      }

      @Override
      public void appended(Epoch epoch, Entry entry) {
        add(null, incarnation.machine, true, () -> in(epoch.number()) + "logs " + describe(entry));
      }

      @Override
      public void running(Epoch epoch, Command command) {
        add(
            null,
            incarnation.machine,
            false,
            () -> in(epoch.number()) + "runs " + id(command.id()));
      }
    };
  }

  private void add(@Nullable Machine from, Machine at, boolean detail, Supplier<String> text) {
    // Describing it once now makes its timestamps known before any is given a rank.
    if (!text.get().isEmpty()) {
      lines.add(new Line(timeline.nowMicros(), from, at, detail, text));
    }
  }

  private String describe(Entry entry) {
    return switch (entry) {
      case Entry.Seen e -> join("body", id(e.id()), time(e.body().t0()), e.body().footprint());
      case Entry.Voted e -> join("vote", id(e.id()), time(e.time()));
      case Entry.Promised e -> join("promise", id(e.id()), ballot(e.ballot()));
      case Entry.Accepted e -> join("accept", id(e.id()), ballot(e.ballot()), time(e.time()));
      case Entry.Learned e -> join("decision", id(e.id()), describe(e.decision()));
      default -> entry.toString();
    };
  }

  private String describe(Message message) {
    return switch (message) {
      case Message.Propose m -> join("PROPOSE", id(m.id()), time(m.body().t0()), m.deps());
      case Message.Vote m -> join("VOTE", id(m.id()), time(m.time()), m.deps());
      case Message.Accept m -> join("ACCEPT", id(m.id()), ballot(m.ballot()), time(m.time()));
      case Message.Accepted m -> join("ACCEPTED", id(m.id()), ballot(m.ballot()), m.deps());
      case Message.Stable m -> join("STABLE", id(m.id()), describe(m.decision()));
      case Message.Prepare m -> join("PREPARE", id(m.id()), ballot(m.ballot()));
      case Message.Promise m -> {
        String accepted =
            m.acceptedTime() == Times.NONE
                ? ""
                : join("accepted", time(m.acceptedTime()), "in", m.acceptedBallot());
        yield join(
            "PROMISE", id(m.id()), ballot(m.ballot()), m.pending() ? "pending" : "", accepted);
      }
      case Message.Nack m -> join("NACK", id(m.id()), ballot(m.promised()));
      case Message.Fetch m -> join("FETCH", m.ids().stream().map(Ids::toString).toList());
      case Message.Forgotten m ->
          join("FORGOTTEN", m.horizon().ids(), "at", id(m.horizon().barrier()));
      case Message.ReadOk m -> join("READ_OK", m.deps());
      case Message.Read _ -> "READ";
      default -> "FETCHED";
    };
  }

  private String describe(Decision decision) {
    return join(ballot(decision.ballot()), time(decision.time()), decision.deps());
  }

  private String time(long micros) {
    if (micros == Times.NOOP) {
      return "NOOP";
    }
    times.add(micros);
    return "t" + times.headSet(micros, true).size();
  }

  private static String id(long id) {
    return Ids.toString(id);
  }

  private static String ballot(long number) {
    return number == 0 ? "" : "ballot " + number;
  }

  private static String in(long epoch) {
    return epoch == 0 ? "" : "(epoch " + epoch + ") ";
  }

  private static String join(Object... parts) {
    return List.of(parts).stream()
        .map(Object::toString)
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(" "));
  }
}
