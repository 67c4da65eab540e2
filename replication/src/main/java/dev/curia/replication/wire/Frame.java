package dev.curia.replication.wire;

import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.log.Checksums;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.LogMark;
import dev.curia.replication.model.Settings;
import java.util.ArrayList;
import java.util.List;

/**
 * All that one node has for another at the end of a turn.
 *
 * <pre>
 * int32 checksum of the rest
 * int8  format version
 * int64 the sender's cluster, or 0
 * int64 the sender's identity
 * int64 its incarnation, int64 start and int64 end of its log, from version 2 on
 * messages, each a kind and then its fields
 * </pre>
 */
public record Frame(int version, long cluster, LogMark sender, List<PeerMessage> messages) {
  private static final int LOG_END_OFFSET = 37;

  private static final int ORDERING = 1;
  private static final int HEARTBEAT = 2;
  private static final int PEER_INFO = 3;
  private static final int JOIN = 4;
  private static final int DISMISSAL = 5;
  private static final int SNAPSHOT_REQUEST = 6;
  private static final int SNAPSHOT_PIECE = 7;
  private static final int PLACEMENT = 8;
  private static final int FORWARD = 9;

  /** The frame's bytes. */
  public byte[] toBytes() {
    Encoder out = new Encoder();
    begin(version, cluster, sender, out);
    messages.forEach(message -> add(message, version, out));
    finish(out, sender);
    return out.toBytes();
  }

  /** Reads a frame, whose batches go on using the array. Throws {@link MalformedException}. */
  public static Frame decode(byte[] bytes) {
    Decoder in = Checksums.unseal(bytes);
    int version = in.int8();
    if (version < 1 || version > Settings.NEWEST) {
      throw new MalformedException("a frame of version " + version);
    }
    long cluster = in.int64();
    LogMark sender = version > 1 ? LogMark.decode(in) : new LogMark(in.int64(), 0, -1, -1);
    Frame frame = new Frame(version, cluster, sender, new ArrayList<>(4));
    while (in.remaining() > 0) {
      frame.messages.add(message(in, version));
    }
    return frame;
  }

  public static void begin(int version, long cluster, LogMark sender, Encoder out) {
    out.int32(0).int8(version).int64(cluster);
    if (version > 1) {
      sender.encode(out);
    } else {
      out.int64(sender.identity());
    }
  }

  public static int versionOf(Encoder begun) {
    return begun.array()[Integer.BYTES];
  }

  /** The log may have grown since the frame was begun, and a vote in it may rest on that. */
  public static void finish(Encoder out, LogMark sender) {
    if (versionOf(out) > 1) {
      out.setInt32(LOG_END_OFFSET, (int) (sender.end() >> Integer.SIZE));
      out.setInt32(LOG_END_OFFSET + Integer.BYTES, (int) sender.end());
    }
    Checksums.seal(out);
  }

  public static void add(PeerMessage message, int version, Encoder out) {
    switch (message) {
      case PeerMessage.Ordering s ->
          MessageCodec.encode(s.message(), out.int8(ORDERING).varint(s.epoch()));
      case PeerMessage.Heartbeat s -> PresenceCodec.encode(s, version, out.int8(HEARTBEAT));
      case PeerMessage.PeerInfo s -> PresenceCodec.encode(s, version, out.int8(PEER_INFO));
      case PeerMessage.Placement s ->
          out.int8(PLACEMENT).varint(s.sequencedMicros()).varint(s.directMicros());
      case PeerMessage.Forward s -> {
        s.footprint().encode(out.int8(FORWARD).varint(s.epoch()).int64(s.incarnation()));
        Decoder batch = s.batch().open();
        out.varint(batch.remaining()).raw(batch.array(), batch.skip(0), batch.remaining());
      }
      case PeerMessage.Join s -> out.int8(JOIN).varint(s.epoch());
      case PeerMessage.Dismissal s -> out.int8(DISMISSAL).int64(s.identity()).bool(s.replaced());
      case PeerMessage.SnapshotRequest s ->
          out.int8(SNAPSHOT_REQUEST).int64(s.transfer()).varint(s.offset());
      case PeerMessage.SnapshotPiece s ->
          out.int8(SNAPSHOT_PIECE).int64(s.transfer()).varint(s.offset()).bytes(s.bytes());
    }
  }

  private static PeerMessage message(Decoder in, int version) {
    int kind = in.int8();
    return switch (kind) {
      case ORDERING -> new PeerMessage.Ordering(in.varint(), MessageCodec.decode(in));
      case HEARTBEAT -> PresenceCodec.heartbeat(in, version);
      case PEER_INFO -> PresenceCodec.info(in, version);
      case PLACEMENT -> new PeerMessage.Placement(in.varint(), in.varint());
      case FORWARD ->
          new PeerMessage.Forward(in.varint(), in.int64(), Footprint.decode(in), Batch.decode(in));
      case JOIN -> new PeerMessage.Join(in.varint());
      case DISMISSAL -> new PeerMessage.Dismissal(in.int64(), in.bool());
      case SNAPSHOT_REQUEST -> new PeerMessage.SnapshotRequest(in.int64(), in.varint());
      case SNAPSHOT_PIECE -> new PeerMessage.SnapshotPiece(in.int64(), in.varint(), in.bytes());
      default -> throw new MalformedException("a message of kind " + kind);
    };
  }
}
