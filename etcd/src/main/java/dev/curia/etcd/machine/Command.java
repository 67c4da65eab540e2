package dev.curia.etcd.machine;

import com.google.protobuf.Message;
import dev.curia.etcd.auth.Caller;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/**
 * One write.
 *
 * @param isBarrier whether it is ordered against everything, and so gets all the room that is left
 * @param request of the type that its kind names. It must have no unknown fields, to which a later
 *     release might give a meaning when it runs the log again
 */
public record Command(Kind kind, Caller caller, boolean isBarrier, Message request) {
  public static final Codec<Command> CODEC = Codec.lossless(Command::encode, Command::decode);

  public Command(Kind kind, Caller caller, Message request) {
    this(kind, caller, false, request);
  }

  public Command asBarrier() {
    return new Command(kind, caller, true, request);
  }

  private void encode(Encoder out) {
    kind.encode(out).string(caller.name()).varint(caller.generation()).bool(caller.isOperator());
    out.bool(isBarrier).bytes(request.toByteArray());
  }

  private static Command decode(Decoder in) {
    Kind kind = Kind.decode(in);
    return new Command(
        kind,
        new Caller(in.string(), in.varint(), in.bool()),
        in.bool(),
        Kind.read(kind.request, in));
  }
}
