package dev.curia.replication.peers;

import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.log.LogBuffer;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.model.Batch;
import dev.curia.replication.platform.Context;
import dev.curia.replication.wire.Frame;
import dev.curia.replication.wire.MessageCodec;
import dev.curia.replication.wire.PeerMessage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Gathers a turn's messages into one frame for each peer. */
public final class Outbox {
  private static final int FULL_FRAME_BYTES = 1 << 20;

  private final Context context;
  private final Journal journal;
  private final Map<String, Encoder> frames = new LinkedHashMap<>();
  private long cluster;

  public Outbox(Context context, Journal journal) {
    this.journal = journal;
    this.context = context;
  }

  public void joinCluster(long id) {
    if (cluster != id) {
      flush();
      cluster = id;
    }
  }

  /**
   * Sends messages of the protocol in order, once any batches in them are read back from the log.
   */
  public void send(String to, long epoch, List<Message> messages) {
    List<Batch> batches =
        messages.stream().map(MessageCodec::batchOf).filter(Objects::nonNull).toList();
    Runnable sending =
        () -> messages.forEach(one -> send(to, new PeerMessage.Ordering(epoch, one)));
    if (batches.stream().allMatch(Batch::isResident)) {
      sending.run();
    } else {
      messages.forEach(context.platform().observer()::deferred);
      journal.reads().lend(batches, sending);
    }
  }

  public void send(String to, long epoch, Message message) {
    Batch batch = MessageCodec.batchOf(message);
    if (batch == null || batch.isResident()) {
      send(to, new PeerMessage.Ordering(epoch, message));
    } else {
      send(to, epoch, List.of(message));
    }
  }

  public void send(String to, PeerMessage message) {
    Encoder frame = frames.computeIfAbsent(to, name -> new Encoder(256));
    add(to, message, frame);
    if (frame.size() >= FULL_FRAME_BYTES) {
      flush(to, frame);
      if (frame.array().length > LogBuffer.KEPT_BUFFER_BYTES) {
        frames.remove(to);
      }
    }
  }

  /** Sends a short message that must not wait behind a large value on a slow link. */
  public void sendUrgently(String to, PeerMessage message) {
    if (context.platform().network().queuedMicros(to) == 0) {
      send(to, message);
    } else {
      Encoder frame = new Encoder(256);
      add(to, message, frame);
      hand(to, frame, true);
    }
  }

  private void add(String to, PeerMessage message, Encoder frame) {
    context.platform().observer().sent(to, message);
    if (frame.size() == 0) {
      // A link may come up before the turn ends, and an early version would leave fields out.
      int linked = context.platform().network().version(to);
      int version = linked == 0 ? context.supported().curia() : linked;
      Frame.begin(version, cluster, journal.ownMark(), frame);
    }
    Frame.add(message, Frame.versionOf(frame), frame);
  }

  public void flush() {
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
