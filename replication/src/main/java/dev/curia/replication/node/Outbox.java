package dev.curia.replication.node;

import dev.curia.replication.caesar.Message;
import dev.curia.replication.machine.Encoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Gathers a turn's signals into one frame for each peer. */
final class Outbox {
  private static final int FULL_FRAME_BYTES = 1 << 20;

  private final Context context;
  private final Journal journal;
  private final Map<String, Encoder> frames = new LinkedHashMap<>();
  private long cluster;

  Outbox(Context context, Journal journal) {
    this.journal = journal;
    this.context = context;
  }

  void joinCluster(long id) {
    if (cluster != id) {
      flush();
      cluster = id;
    }
  }

  /**
   * Sends messages of the protocol in order, once any batches in them are read back from the log.
   */
  void send(String to, long epoch, List<Message> messages) {
    List<Batch> batches =
        messages.stream().map(MessageCodec::batchOf).filter(Objects::nonNull).toList();
    Runnable sending = () -> messages.forEach(one -> send(to, new Signal.Ordering(epoch, one)));
    if (batches.stream().allMatch(Batch::isResident)) {
      sending.run();
    } else {
      messages.forEach(context.platform().observer()::deferred);
      journal.reads().lend(batches, sending);
    }
  }

  void send(String to, long epoch, Message message) {
    Batch batch = MessageCodec.batchOf(message);
    if (batch == null || batch.isResident()) {
      send(to, new Signal.Ordering(epoch, message));
    } else {
      send(to, epoch, List.of(message));
    }
  }

  void send(String to, Signal signal) {
    Encoder frame = frames.computeIfAbsent(to, name -> new Encoder(256));
    add(to, signal, frame);
    if (frame.size() >= FULL_FRAME_BYTES) {
      flush(to, frame);
      if (frame.array().length > Limits.KEPT_BUFFER_BYTES) {
        frames.remove(to);
      }
    }
  }

  /** Sends a short signal that must not wait behind a large value on a slow link. */
  void sendUrgently(String to, Signal signal) {
    if (context.platform().network().queuedMicros(to) == 0) {
      send(to, signal);
    } else {
      Encoder frame = new Encoder(256);
      add(to, signal, frame);
      hand(to, frame, true);
    }
  }

  private void add(String to, Signal signal, Encoder frame) {
    context.platform().observer().sent(to, signal);
    if (frame.size() == 0) {
      // A link may come up before the turn ends, and an early version would leave fields out.
      int linked = context.platform().network().version(to);
      int version = linked == 0 ? context.supported().curia() : linked;
      Frame.begin(version, cluster, journal.ownMark(), frame);
    }
    Frame.add(signal, Frame.versionOf(frame), frame);
  }

  void flush() {
    frames.forEach(this::flush);
  }

  private void flush(String to, Encoder frame) {
    if (frame.size() > 0) {
      hand(to, frame, false);
      frame.truncate(0);
    }
  }

  private void hand(String to, Encoder frame, boolean urgent) {
    Frame.finish(frame, journal.ownMark());
    context.platform().network().send(to, frame.array(), frame.size(), urgent);
  }
}
