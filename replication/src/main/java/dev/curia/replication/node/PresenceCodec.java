package dev.curia.replication.node;

import dev.curia.replication.caesar.Ids;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;

/** Heartbeats and greetings as bytes. The fields of version 2 follow those of version 1. */
final class PresenceCodec {
  private PresenceCodec() {}

  static void encode(Signal.Heartbeat beat, int version, Encoder out) {
    out.int64(beat.life()).int64(beat.sentMicros()).int64(beat.wallMicros());
    out.int64(beat.echoedLife()).int64(beat.echoedMicros()).int64(beat.heldMicros());
    Signal.Standing standing = beat.standing();
    out.int64(standing.epoch()).int64(standing.openedBy()).int64(standing.checkpointEpoch());
    out.bool(standing.stopped()).bool(standing.durable()).bool(standing.resting());
    if (version > 1) {
      beat.heard().encode(out.int64(standing.closing()).bool(standing.conceded()));
      out.varint(beat.lagMicros());
    }
  }

  static Signal.Heartbeat heartbeat(Decoder in, int version) {
    boolean first = version == 1;
    return new Signal.Heartbeat(
        in.int64(),
        in.int64(),
        in.int64(),
        in.int64(),
        in.int64(),
        in.int64(),
        new Signal.Standing(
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

  static void encode(Signal.Greeting greeting, int version, Encoder out) {
    Lists.encode(greeting.listed(), out, out::string);
    Member.encode(greeting.roster(), out);
    out.int64(greeting.origin()).int64(greeting.witness()).bool(greeting.welcome());
    encode(greeting.figures(), out.string(greeting.announcement()));
    if (version > 1) {
      encode(greeting.supports(), out);
      encode(greeting.founding(), out);
      Signal.Digest digest = greeting.digest();
      out.bool(greeting.hasWitness()).int64(digest.epoch()).int64(digest.id()).int64(digest.sum());
      greeting.capacity().encode(out);
    }
  }

  static Signal.Greeting greeting(Decoder in, int version) {
    boolean first = version == 1;
    return new Signal.Greeting(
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
        first ? Signal.Digest.NONE : new Signal.Digest(in.int64(), in.int64(), in.int64()),
        first ? Capacity.UNLIMITED : Capacity.decode(in));
  }

  static void encode(Version version, Encoder out) {
    out.varint(version.curia()).varint(version.machine());
  }

  static Version version(Decoder in) {
    return new Version((int) in.varint(), (int) in.varint());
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
