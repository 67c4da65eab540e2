package dev.curia.etcd.grpc;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.Refusal;
import dev.curia.replication.machine.MalformedException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Splits the bytes of one direction of a call into messages, each behind a flag and a length. */
public final class Framing {
  private static final int PREFIX_BYTES = 5;

  private final Parser<? extends Message> parser;
  private final int maxBytes;

  /** The start of a message that has not all come. */
  private @Nullable ByteBuf partial;

  public Framing(Message example, int maxBytes) {
    this.parser = DiscardUnknownFieldsParser.wrap(example.getParserForType());
    this.maxBytes = maxBytes;
  }

  public static ByteBuf encode(Message message) {
    int size = message.getSerializedSize();
    ByteBuf frame = Buffers.SHARED.heapBuffer(PREFIX_BYTES + size).writeByte(0).writeInt(size);
    try {
      message.writeTo(
          CodedOutputStream.newInstance(frame.array(), frame.arrayOffset() + PREFIX_BYTES, size));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return frame.writerIndex(PREFIX_BYTES + size);
  }

  public int heldBytes() {
    return partial == null ? 0 : partial.capacity();
  }

  /**
   * Gives the sink each message that these bytes complete, without the fields that it does not
   * know.
   */
  public void feed(ByteBuf bytes, Consumer<Message> sink) {
    ByteBuf in = partial == null ? bytes : partial.writeBytes(bytes);
    while (in.readableBytes() >= PREFIX_BYTES
        && in.readableBytes() - PREFIX_BYTES >= lengthOfNext(in)) {
      int length = in.skipBytes(1).readInt();
      sink.accept(parse(ByteBufUtil.getBytes(in.readSlice(length))));
    }
    if (!in.isReadable()) {
      partial = null;
    } else if (partial == null || in.readerIndex() > 0) {
      // This kind of buffer is left to the collector, so a call that is dropped needs no cleaning
      // up.
      partial = Buffers.SHARED.heapBuffer(in.readableBytes()).writeBytes(in);
    }
  }

  private long lengthOfNext(ByteBuf in) {
    if (in.getByte(in.readerIndex()) != 0) {
      throw Code.UNIMPLEMENTED.because("curia: compressed messages are not supported");
    }
    long length = in.getUnsignedInt(in.readerIndex() + 1);
    Refusal.TOO_LARGE.when(length > maxBytes);
    return length;
  }

  private Message parse(byte[] bytes) {
    try {
      return parser.parseFrom(bytes);
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedException(String.valueOf(e.getMessage()));
    }
  }
}
