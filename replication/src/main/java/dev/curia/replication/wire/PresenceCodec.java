package dev.curia.replication.wire;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.Lists;
import dev.curia.replication.model.LogMark;
import dev.curia.replication.model.MachineVersions;
import dev.curia.replication.model.Member;

/** Heartbeats and {@code PeerInfo} as bytes. The fields of version 2 follow those of version 1. */
public final class PresenceCodec {
  private PresenceCodec() {}

  static void encode(PeerMessage.Heartbeat beat, int version, Encoder out) {
    out.int64(beat.incarnation()).int64(beat.sentMicros()).int64(beat.wallMicros());
    out.int64(beat.echoedIncarnation()).int64(beat.echoedMicros()).int64(beat.heldMicros());
    PeerMessage.EpochStatus epochStatus = beat.epochStatus();
    out.int64(epochStatus.epoch())
        .int64(epochStatus.openedBy())
        .int64(epochStatus.checkpointEpoch());
    out.bool(epochStatus.stopped()).bool(epochStatus.durable()).bool(epochStatus.resting());
    if (version > 1) {
      beat.heard().encode(out.int64(epochStatus.closing()).bool(epochStatus.conceded()));
      out.varint(beat.lagMicros());
    }
  }

  static PeerMessage.Heartbeat heartbeat(Decoder in, int version) {
    boolean first = version == 1;
    return new PeerMessage.Heartbeat(
        in.int64(),
        in.int64(),
        in.int64(),
        in.int64(),
        in.int64(),
        in.int64(),
        new PeerMessage.EpochStatus(
            in.int64(),
            in.int64(),
            in.int64(),
            in.bool(),
            in.bool(),
            in.bool(),
            first ? Ids.NONE : in.int64(),
            !first && in.bool()),
        first ? LogMark.NONE : LogMark.decode(in),
        first ? 0 : in.varint());
  }

  static void encode(PeerMessage.PeerInfo info, int version, Encoder out) {
    Lists.encode(info.listed(), out, out::string);
    Member.encode(info.founders(), out);
    out.int64(info.origin()).int64(info.witness()).bool(info.welcome());
    encode(info.figures(), out.string(info.announcement()));
    if (version > 1) {
      encode(info.supports(), out);
      encode(info.founding(), out);
      PeerMessage.Digest digest = info.digest();
      out.bool(info.hasWitness()).int64(digest.epoch()).int64(digest.id()).int64(digest.sum());
      info.capacity().encode(out);
    }
  }

  static PeerMessage.PeerInfo info(Decoder in, int version) {
    boolean first = version == 1;
    return new PeerMessage.PeerInfo(
        Lists.decode(in, in::string),
        Member.decode(in),
        in.int64(),
        in.int64(),
        in.bool(),
        in.string(),
        figures(in),
        first ? Version.FIRST : version(in),
        first ? Version.FIRST : version(in),
        // Version 1 cannot say that it has none, so a pair keeps the witness that it has.
        first || in.bool(),
        first
            ? PeerMessage.Digest.NONE
            : new PeerMessage.Digest(in.int64(), in.int64(), in.int64()),
        first ? Capacity.UNLIMITED : Capacity.decode(in));
  }

  public static void encode(Version version, Encoder out) {
    MachineVersions.encode(version, out.varint(version.curia()));
  }

  public static Version version(Decoder in) {
    return MachineVersions.decode((int) in.varint(), in);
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
