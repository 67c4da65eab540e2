package dev.curia.replication.node;

import dev.curia.replication.log.Checksums;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.machine.Status;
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
 * signals, each a kind and then its fields
 * </pre>
 */
public record Frame(long cluster, long identity, List<Signal> signals) {
  /** The version of the wire format. */
  public static final int VERSION = 1;

  private static final int ORDERING = 1;
  private static final int HEARTBEAT = 2;
  private static final int GREETING = 3;
  private static final int JOIN = 4;
  private static final int DISMISSAL = 5;
  private static final int SNAPSHOT_REQUEST = 6;
  private static final int SNAPSHOT_PIECE = 7;

  /** The frame's bytes. */
  public byte[] toBytes() {
    Encoder out = new Encoder();
    begin(cluster, identity, out);
    signals.forEach(signal -> add(signal, out));
    finish(out);
    return out.toBytes();
  }

  /** Reads a frame, whose batches go on using the array. Throws {@link MalformedException}. */
  public static Frame decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    if (in.int32() != Checksums.of(bytes, Integer.BYTES, in.remaining())) {
      throw new MalformedException("a frame fails its checksum");
    }
    int version = in.int8();
    if (version != VERSION) {
      throw new MalformedException("a frame of version " + version);
    }
    Frame frame = new Frame(in.int64(), in.int64(), new ArrayList<>(4));
    while (in.remaining() > 0) {
      frame.signals.add(signal(in));
    }
    return frame;
  }

  static void begin(long cluster, long identity, Encoder out) {
    out.int32(0).int8(VERSION).int64(cluster).int64(identity);
  }

  static void finish(Encoder out) {
    out.setInt32(0, Checksums.of(out.array(), Integer.BYTES, out.size() - Integer.BYTES));
  }

  static void add(Signal signal, Encoder out) {
    if (signal instanceof Signal.Ordering s) {
      MessageCodec.encode(s.message(), out.int8(ORDERING).varint(s.epoch()));
    } else if (signal instanceof Signal.Heartbeat s) {
      out.int8(HEARTBEAT).int64(s.life()).int64(s.sentMicros()).int64(s.wallMicros());
      out.int64(s.echoedLife()).int64(s.echoedMicros()).int64(s.heldMicros());
      Signal.Standing standing = s.standing();
      out.int64(standing.epoch()).int64(standing.openedBy()).int64(standing.checkpointEpoch());
      out.bool(standing.stopped()).bool(standing.durable()).bool(standing.resting());
    } else if (signal instanceof Signal.Greeting s) {
      Lists.encode(s.listed(), out.int8(GREETING), out::string);
      Member.encode(s.roster(), out);
      out.int64(s.origin()).int64(s.witness()).bool(s.welcome()).string(s.announcement());
      encode(s.figures(), out);
    } else if (signal instanceof Signal.Join s) {
      out.int8(JOIN).varint(s.epoch());
    } else if (signal instanceof Signal.Dismissal s) {
      out.int8(DISMISSAL).int64(s.identity()).bool(s.replaced());
    } else if (signal instanceof Signal.SnapshotRequest s) {
      out.int8(SNAPSHOT_REQUEST).int64(s.transfer()).varint(s.offset());
    } else if (signal instanceof Signal.SnapshotPiece s) {
      out.int8(SNAPSHOT_PIECE).int64(s.transfer()).varint(s.offset()).bytes(s.bytes());
    }
  }

  private static Signal signal(Decoder in) {
    int kind = in.int8();
    return switch (kind) {
      case ORDERING -> new Signal.Ordering(in.varint(), MessageCodec.decode(in));
      case HEARTBEAT ->
          new Signal.Heartbeat(
              in.int64(),
              in.int64(),
              in.int64(),
              in.int64(),
              in.int64(),
              in.int64(),
              new Signal.Standing(
                  in.int64(), in.int64(), in.int64(), in.bool(), in.bool(), in.bool()));
      case GREETING ->
          new Signal.Greeting(
              Lists.decode(in, in::string),
              Member.decode(in),
              in.int64(),
              in.int64(),
              in.bool(),
              in.string(),
              figures(in));
      case JOIN -> new Signal.Join(in.varint());
      case DISMISSAL -> new Signal.Dismissal(in.int64(), in.bool());
      case SNAPSHOT_REQUEST -> new Signal.SnapshotRequest(in.int64(), in.varint());
      case SNAPSHOT_PIECE -> new Signal.SnapshotPiece(in.int64(), in.varint(), in.bytes());
      default -> throw new MalformedException("a signal of kind " + kind);
    };
  }

  private static void encode(Status.Figures figures, Encoder out) {
    out.varint(figures.backlog()).varint(figures.keys()).varint(figures.dataBytes());
    Status.Decisions decisions = figures.decisions();
    out.varint(decisions.fast()).varint(decisions.slow());
    out.varint(decisions.retried()).varint(decisions.recovered());
  }

  private static Status.Figures figures(Decoder in) {
    return new Status.Figures(
        in.varint(),
        in.varint(),
        in.varint(),
        new Status.Decisions(in.varint(), in.varint(), in.varint(), in.varint()));
  }
}
