package dev.curia.replication.wire;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Lists;
import org.jspecify.annotations.Nullable;

/** The protocol's messages as bytes: a kind, then the fields in the order of their record. */
public final class MessageCodec {
  private static final int PROPOSE = 1;
  private static final int VOTE = 2;
  private static final int ACCEPT = 3;
  private static final int ACCEPTED = 4;
  private static final int STABLE = 5;
  private static final int PREPARE = 6;
  private static final int PROMISE = 7;
  private static final int NACK = 8;
  private static final int READ = 9;
  private static final int READ_OK = 10;
  private static final int PROGRESS = 11;
  private static final int FETCH = 12;
  private static final int FETCHED = 13;
  private static final int FORGOTTEN = 14;

  private MessageCodec() {}

  static void encode(Message message, Encoder out) {
    switch (message) {
      case Message.Propose m -> {
        encode(m.body(), out.int8(PROPOSE).varint(m.id()));
        m.deps().encode(out);
      }
      case Message.Vote m -> m.deps().encode(out.int8(VOTE).varint(m.id()).int64(m.time()));
      case Message.Stable m -> {
        encode(m.decision(), out.int8(STABLE).varint(m.id()));
        encodeOptional(m.body(), out);
      }
      case Message.Read m -> m.footprint().encode(out.int8(READ).int64(m.number()));
      case Message.ReadOk m -> m.deps().encode(out.int8(READ_OK).int64(m.number()));
      case Message.Accept m -> {
        m.deps().encode(out.int8(ACCEPT).varint(m.id()).varint(m.ballot()).int64(m.time()));
        encodeOptional(m.body(), out);
      }
      case Message.Accepted m ->
          m.deps().encode(out.int8(ACCEPTED).varint(m.id()).varint(m.ballot()));
      case Message.Progress m -> {
        m.known().encode(out.int8(PROGRESS));
        m.stable().encode(out);
      }
      case Message.Prepare m -> out.int8(PREPARE).varint(m.id()).varint(m.ballot());
      case Message.Promise m -> {
        out.int8(PROMISE).varint(m.id()).varint(m.ballot());
        out.varint(m.acceptedBallot()).int64(m.acceptedTime()).bool(m.pending());
        encodeOptional(m.body(), out);
      }
      case Message.Nack m -> out.int8(NACK).varint(m.id()).varint(m.promised());
      case Message.Fetch m -> Lists.encode(m.ids(), out.int8(FETCH), out::varint);
      case Message.Forgotten m -> m.horizon().encode(out.int8(FORGOTTEN));
      case Message.Fetched _ -> out.int8(FETCHED);
    }
  }

  static Message decode(Decoder in) {
    int kind = in.int8();
    return switch (kind) {
      case PROPOSE -> new Message.Propose(in.varint(), body(in), Deps.decode(in));
      case VOTE -> new Message.Vote(in.varint(), in.int64(), Deps.decode(in));
      case ACCEPT ->
          new Message.Accept(
              in.varint(), in.varint(), in.int64(), Deps.decode(in), optionalBody(in));
      case ACCEPTED -> new Message.Accepted(in.varint(), in.varint(), Deps.decode(in));
      case STABLE -> new Message.Stable(in.varint(), decision(in), optionalBody(in));
      case PREPARE -> new Message.Prepare(in.varint(), in.varint());
      case PROMISE ->
          new Message.Promise(
              in.varint(), in.varint(), in.varint(), in.int64(), in.bool(), optionalBody(in));
      case NACK -> new Message.Nack(in.varint(), in.varint());
      case READ -> new Message.Read(in.int64(), Footprint.decode(in));
      case READ_OK -> new Message.ReadOk(in.int64(), Deps.decode(in));
      case PROGRESS -> new Message.Progress(Deps.decode(in), Deps.decode(in));
      case FETCH -> new Message.Fetch(Lists.decode(in, in::varint));
      case FETCHED -> new Message.Fetched();
      case FORGOTTEN -> new Message.Forgotten(Horizon.decode(in));
      default -> throw new MalformedException("a message of kind " + kind);
    };
  }

  /** The batch comes last, so that its place in the log follows from the end. */
  public static void encode(Body body, Encoder out) {
    Decoder batch = encodeAllButBatch(body, out);
    out.raw(batch.array(), batch.skip(0), batch.remaining());
  }

  public static Decoder encodeAllButBatch(Body body, Encoder out) {
    body.footprint().encode(out.int64(body.t0()));
    out.varint(body.payload().size());
    return ((Batch) body.payload()).open();
  }

  /** The batch that a message carries, if any. */
  public static @Nullable Batch batchOf(Message message) {
    Body body =
        switch (message) {
          case Message.Propose m -> m.body();
          case Message.Stable m -> m.body();
          case Message.Accept m -> m.body();
          case Message.Promise m -> m.body();
          default -> null;
        };
    return body == null ? null : (Batch) body.payload();
  }

  public static Body body(Decoder in) {
    return new Body(in.int64(), Footprint.decode(in), Batch.decode(in));
  }

  public static void encode(Decision decision, Encoder out) {
    decision.deps().encode(out.varint(decision.ballot()).int64(decision.time()));
  }

  public static Decision decision(Decoder in) {
    return new Decision(in.varint(), in.int64(), Deps.decode(in));
  }

  private static void encodeOptional(@Nullable Body body, Encoder out) {
    out.bool(body != null);
    if (body != null) {
      encode(body, out);
    }
  }

  private static @Nullable Body optionalBody(Decoder in) {
    return in.bool() ? body(in) : null;
  }
}
