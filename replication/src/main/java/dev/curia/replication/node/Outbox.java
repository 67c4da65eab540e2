package dev.curia.replication.node;

import dev.curia.replication.machine.Encoder;
import java.util.LinkedHashMap;
import java.util.Map;

/** Gathers a turn's signals into one frame for each peer. */
final class Outbox {
  private static final int FULL_FRAME_BYTES = 1 << 20;

  private final Context context;
  private final Map<String, Encoder> frames = new LinkedHashMap<>();
  private long cluster;

  Outbox(Context context) {
    this.context = context;
  }

  void joinCluster(long id) {
    if (cluster != id) {
      flush();
      cluster = id;
    }
  }

  void send(String to, Signal signal) {
    context.platform().observer().sent(to, signal);
    Encoder frame = frames.computeIfAbsent(to, name -> new Encoder(256));
    if (frame.size() == 0) {
      Frame.begin(cluster, context.identity(), frame);
    }
    Frame.add(signal, frame);
    if (frame.size() >= FULL_FRAME_BYTES) {
      flush(to, frame);
      if (frame.array().length > 4 * FULL_FRAME_BYTES) {
        frames.remove(to);
      }
    }
  }

  void flush() {
    frames.forEach(this::flush);
  }

  private void flush(String to, Encoder frame) {
    if (frame.size() > 0) {
      Frame.finish(frame);
      context.platform().network().send(to, frame.array(), frame.size(), false);
      frame.truncate(0);
    }
  }
}
