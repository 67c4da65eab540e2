package dev.curia.replication.image;

import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.Settings;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks the {@link Chunks} of a checkpoint as its bytes come in, from a file or from a peer. */
public final class ChunkReader {
  private static final int READ_BYTES = 1 << 20;

  private final Sink sink;
  private final Encoder buffer = new Encoder();
  private long offset;
  private int checksum;
  private int format;
  private @Nullable Checkpoint header;
  private boolean complete;

  /** Receives each chunk once it is checked. */
  public interface Sink {
    default void header(Checkpoint header) {}

    /** Any later chunk, the last too. The bytes are good only during the call. */
    void chunk(int kind, Decoder content);
  }

  private static final class LaterFormatException extends IOException {
    private static final long serialVersionUID = 1;

    LaterFormatException(int format) {
      super("a checkpoint has format " + format + ", which needs a later release");
    }
  }

  public ChunkReader(Sink sink) {
    this.sink = sink;
  }

  /** Reads a whole file. */
  public static ChunkReader read(Volume volume, String name, Sink sink) throws IOException {
    ChunkReader reader = new ChunkReader(sink);
    try (Volume.File file = volume.open(name)) {
      long size = file.size();
      byte[] piece = new byte[(int) Math.min(size, READ_BYTES)];
      for (long position = 0; position < size; position += piece.length) {
        int length = (int) Math.min(piece.length, size - position);
        file.read(position, piece, 0, length);
        reader.feed(piece, length);
      }
      reader.requireComplete();
    } catch (MalformedException | LaterFormatException e) {
      // A later release would have said so in the directory's meta, which has a checksum.
      throw new DamageException(volume.path(name), reader.offset, String.valueOf(e.getMessage()));
    }
    return reader;
  }

  /**
   * Takes the next bytes. Throws {@link MalformedException} at damage.
   *
   * @throws IOException if the format is a later one
   */
  public void feed(byte[] bytes, int length) throws IOException {
    byte[] array = buffer.raw(bytes, 0, length).array();
    int start = 0;
    for (int used = step(array, 0); used > 0; used = step(array, start)) {
      start += used;
      offset += used;
    }
    if (start > 0) {
      System.arraycopy(array, start, array, 0, buffer.size() - start);
      buffer.truncate(buffer.size() - start);
    }
  }

  /** Reads the preamble or one chunk if it is all here, and gives its length. */
  private int step(byte[] array, int start) throws IOException {
    Decoder in = new Decoder(array, start, buffer.size() - start);
    if (offset == 0) {
      return in.remaining() < Chunks.PREAMBLE_BYTES ? 0 : readPreamble(in);
    }
    if (complete && in.remaining() > 0) {
      throw new MalformedException("bytes follow its end");
    }
    if (in.remaining() < Chunks.FRAME_BYTES) {
      return 0;
    }
    int length = in.int32();
    int expected = in.int32();
    if (length > in.remaining()) {
      return 0;
    }
    checksum = Chunks.chain(checksum, array, in.skip(length), length);
    if (checksum != expected) {
      throw new MalformedException("a chunk fails its checksum");
    }
    accept(new Decoder(array, start + Chunks.FRAME_BYTES, length));
    return Chunks.FRAME_BYTES + length;
  }

  private int readPreamble(Decoder in) throws IOException {
    if (in.int64() != Chunks.MAGIC) {
      throw new MalformedException("it does not start like a checkpoint or backup of Curia");
    }
    format = in.int32();
    if (format < 1) {
      throw new MalformedException("it has the format " + format);
    } else if (format > Settings.NEWEST) {
      throw new LaterFormatException(format);
    }
    return Chunks.PREAMBLE_BYTES;
  }

  private void accept(Decoder chunk) {
    int kind = chunk.int8();
    if ((kind == Chunks.HEADER) != (header == null)
        || kind > (format == 1 ? Chunks.END : Chunks.LAST_KIND)) {
      throw new MalformedException("a chunk of kind " + kind + " is out of place");
    } else if (header == null) {
      header = Checkpoint.decode(chunk, format);
      sink.header(header);
    } else {
      complete = kind == Chunks.END;
      sink.chunk(kind, chunk);
    }
  }

  public boolean isComplete() {
    return complete;
  }

  public void requireComplete() {
    if (!complete || buffer.size() > 0) {
      throw new MalformedException("it is cut short");
    }
  }

  public Checkpoint header() {
    return Objects.requireNonNull(header);
  }

  /** The bytes that have passed their checks. */
  public long offset() {
    return offset;
  }

  /** Stands for the whole content, and is never 0. */
  public long digest() {
    return offset << Integer.SIZE | Integer.toUnsignedLong(checksum) | 1L << Integer.SIZE;
  }
}
