package dev.curia.etcd.machine;

import com.google.protobuf.Message;
import dev.curia.etcd.api.Code;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/** What came of a command. Unless it is {@link Done}, nothing has changed. */
public sealed interface Outcome {
  /** The library asks for one, though only sessions would store an outcome. */
  Codec<Outcome> CODEC = Codec.lossless(Outcome::encode, Outcome::decode);

  /** The response is of the type that the kind names. */
  record Done(Kind kind, Message response) implements Outcome {}

  /** The client has made a mistake, or met a limit. */
  record Refused(Code code, String text) implements Outcome {}

  /** It needs more room than its batch was given, and should be sent again as a barrier. */
  record NeedsRoom() implements Outcome {}

  private static void encode(Outcome outcome, Encoder out) {
    switch (outcome) {
      case Done(Kind kind, Message response) ->
          kind.encode(out.int8(0)).bytes(response.toByteArray());
      case Refused(Code code, String text) -> out.int8(1).int8(code.number()).string(text);
      case NeedsRoom _ -> out.int8(2);
    }
  }

  private static Outcome decode(Decoder in) {
    return switch (in.int8()) {
      case 0 -> {
        Kind kind = Kind.decode(in);
        yield new Done(kind, Kind.read(kind.response, in));
      }
      case 1 -> new Refused(Code.of(in.int8()), in.string());
      default -> new NeedsRoom();
    };
  }
}
