package dev.curia.verification.simulator;

import dev.curia.replication.node.Frame;
import dev.curia.replication.node.Signal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries frames as the weather says. A frame may reach a later process than it was meant for. */
final class Links {
  private final Cluster cluster;

  Links(Cluster cluster) {
    this.cluster = cluster;
  }

  void send(Machine from, Machine to, byte[] bytes, boolean split) {
    if (!split) {
      carry(from, to, bytes, null);
      return;
    }
    Frame frame = Frame.decode(bytes);
    List<Signal> rest = new ArrayList<>(0);
    for (Signal signal : frame.signals()) {
      if (cluster.weather.singlesOut(signal)) {
        carry(from, to, part(frame, bytes, List.of(signal)), signal);
      } else {
        rest.add(signal);
      }
    }
    if (!rest.isEmpty()) {
      carry(from, to, part(frame, bytes, rest), null);
    }
  }

  private static byte[] part(Frame frame, byte[] whole, List<Signal> signals) {
    return signals.size() == frame.signals().size()
        ? whole
        : new Frame(frame.cluster(), frame.identity(), signals).toBytes();
  }

  private void carry(Machine from, Machine to, byte[] frame, @Nullable Signal signal) {
    do {
      long micros = cluster.weather.delayMicros(from, to, signal);
      if (micros != Weather.LOST) {
        cluster.timeline.after(micros, () -> deliver(from, to, frame));
      }
    } while (cluster.weather.repeats());
  }

  private void deliver(Machine from, Machine to, byte[] frame) {
    Life life = to.life;
    if (life != null) {
      life.handle(
          () -> {
            for (Watcher watcher : cluster.watchers) {
              watcher.delivered(from, to, frame);
            }
            life.node().receive(from.name, frame);
          });
    }
  }

  /** Closes the connection at one end, which then suspects the other until it hears from it. */
  void disconnect(Machine at, Machine from, long micros) {
    Life life = at.life;
    if (life != null && !at.equals(from)) {
      life.post(micros, () -> life.node().disconnected(from.name));
    }
  }
}
