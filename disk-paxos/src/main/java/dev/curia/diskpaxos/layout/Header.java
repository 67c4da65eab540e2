package dev.curia.diskpaxos.layout;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Block 0 of a disk. It is written last, and never changes while the disk keeps its id. */
public record Header(UUID store, int diskCount, long disk) {
  private static final int FORMAT_VERSION = 1;
  private static final Frames FRAMES = new Frames(0);

  public static boolean isIntact(ByteBuffer block) {
    return FRAMES.open(0, block, 0) != null;
  }

  public static Header decode(ByteBuffer block) throws IOException {
    ByteBuffer in = FRAMES.open(0, block, 0);
    if (in == null) {
      if (Frames.isTagged(block, 0)) {
        throw new IOException("damaged header");
      }
      boolean zeros = block.equals(ByteBuffer.allocate(block.remaining()));
      throw new IOException(zeros ? "blank" : "damaged header, or not a Curia disk");
    }
    int version = in.getInt();
    if (version != FORMAT_VERSION) {
      throw new IOException(
          "has format version " + version + ", and this release reads only " + FORMAT_VERSION);
    }
    return new Header(new UUID(in.getLong(), in.getLong()), in.get(), in.getLong());
  }

  public ByteBuffer encode() {
    return FRAMES.seal(
        0,
        out ->
            out.putInt(FORMAT_VERSION)
                .putLong(store.getMostSignificantBits())
                .putLong(store.getLeastSignificantBits())
                .put((byte) diskCount)
                .putLong(disk));
  }
}
