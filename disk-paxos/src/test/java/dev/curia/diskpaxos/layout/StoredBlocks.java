package dev.curia.diskpaxos.layout;

import dev.curia.diskpaxos.synod.Block;
import java.nio.ByteBuffer;

/** Lets tests in other packages read and forge blocks. */
public final class StoredBlocks {
  private StoredBlocks() {}

  /** Returns null unless this is an intact cell of that disk and position. */
  public static Block cell(long disk, int position, byte[] frame) {
    return Cells.join(new Frames(disk), position, 1, ByteBuffer.wrap(frame));
  }

  public static boolean isTaken(long disk, int position, byte[] door) {
    ByteBuffer padded = ByteBuffer.allocate(Frames.BLOCK_BYTES).put(0, door);
    return Mark.read(new Frames(disk), position, padded, 0).taken();
  }

  public static byte[] headerOfVersion(int version) {
    return new Frames(0).seal(0, out -> out.putInt(version)).array();
  }
}
