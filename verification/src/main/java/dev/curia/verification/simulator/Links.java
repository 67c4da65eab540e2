package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.wire.Frame;
import dev.curia.replication.wire.PeerMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries frames as the weather says. A frame may reach a later process than it was meant for. */
final class Links {
  private static final long LONG_TRANSFER_MICROS = 200_000;

  private final Cluster cluster;

  /** Frames that wait for their turn on a link, by its two ends. */
  private final Map<Integer, Deque<Queued>> queues = new HashMap<>();

  /** The most that a link carries, or 0 for no limit. */
  int bytesPerMilli;

  private record Queued(long sinceMicros, long untilMicros) {}

  Links(Cluster cluster) {
    this.cluster = cluster;
  }

  void send(Machine from, Machine to, byte[] bytes, boolean split, boolean urgent) {
    if (from.incarnation != null
        && to.incarnation != null
        && !from.incarnation.speaksWith(to.incarnation)) {
      return;
    }
    if (bytesPerMilli == 0
        || urgent
        || (bytes.length < bytesPerMilli && queuedMicros(from, to) == 0)) {
      transmit(from, to, bytes, split);
      return;
    }
    long now = cluster.timeline.nowMicros();
    Deque<Queued> queue = queueOf(from, to);
    long start = queue.isEmpty() ? now : queue.getLast().untilMicros();
    long end = start + 1 + 1_000L * bytes.length / bytesPerMilli;
    queue.add(new Queued(now, end));
    if (end - start > LONG_TRANSFER_MICROS) {
      cluster.note(from, "long transfer");
    }
    cluster.timeline.after(
        end - now,
        () -> {
          queue.remove();
          transmit(from, to, bytes, split);
        });
  }

  long queuedMicros(Machine from, Machine to) {
    Queued oldest = bytesPerMilli == 0 ? null : queueOf(from, to).peek();
    return oldest == null ? 0 : 1 + cluster.timeline.nowMicros() - oldest.sinceMicros();
  }

  /** Whether no frame waits for any link. */
  boolean isClear() {
    return queues.values().stream().allMatch(Deque::isEmpty);
  }

  private Deque<Queued> queueOf(Machine from, Machine to) {
    return queues.computeIfAbsent(
        from.index * Ids.MAX_REPLICAS + to.index, first -> new ArrayDeque<>());
  }

  private void transmit(Machine from, Machine to, byte[] bytes, boolean split) {
    if (!split) {
      carry(from, to, bytes, null);
      return;
    }
    Frame frame = Frame.decode(bytes);
    List<PeerMessage> rest = new ArrayList<>(0);
    for (PeerMessage message : frame.messages()) {
      if (cluster.weather.singlesOut(message)) {
        carry(from, to, part(frame, bytes, List.of(message)), message);
      } else {
        rest.add(message);
      }
    }
    if (!rest.isEmpty()) {
      carry(from, to, part(frame, bytes, rest), null);
    }
  }

  private static byte[] part(Frame frame, byte[] whole, List<PeerMessage> messages) {
    return messages.size() == frame.messages().size()
        ? whole
        : new Frame(frame.version(), frame.cluster(), frame.sender(), messages).toBytes();
  }

  private void carry(Machine from, Machine to, byte[] frame, @Nullable PeerMessage message) {
    do {
      long micros = cluster.weather.delayMicros(from, to, message);
      if (micros != Weather.LOST) {
        cluster.timeline.after(micros, () -> deliver(from, to, frame));
      }
    } while (cluster.weather.repeats());
  }

  private void deliver(Machine from, Machine to, byte[] frame) {
    Incarnation incarnation = to.incarnation;
    // A frame of a later version was on a link to an earlier process.
    if (incarnation != null && frame[Integer.BYTES] <= incarnation.settings.release()) {
      incarnation.handle(() -> {
        for (Watcher watcher : cluster.watchers) {
          watcher.delivered(from, to, frame);
        }
        incarnation.node().receive(from.name, frame);
      });
    }
  }

  /** Closes the connection at one end, which then suspects the other until it hears from it. */
  void disconnect(Machine at, Machine from, long micros) {
    Incarnation incarnation = at.incarnation;
    if (incarnation != null && !at.equals(from)) {
      incarnation.post(micros, () -> incarnation.node().disconnected(from.name));
    }
  }
}
