package dev.curia.diskpaxos.layout;

import dev.curia.diskpaxos.synod.Ballot;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The stored form of Synod blocks. A cell is a frame that holds one. */
final class Cells {
  private Cells() {}

  static ByteBuffer seal(Frames frames, int position, Block block) {
    return frames.seal(
        position,
        out -> {
          encode(block.base(), out);
          encode(block.mbal(), out);
          encode(block.bal(), out);
          encode(block.inp(), out);
        });
  }

  /**
   * Returns the join of adjacent cells, or null if any is damaged. Skipping that one would be
   * wrong, since it may have held the decision.
   */
  static @Nullable Block join(Frames frames, int position, int count, ByteBuffer blocks) {
    Block join = Block.NONE;
    for (int i = 0; i < count; i++) {
      ByteBuffer in = frames.open(position + i, blocks, i * Frames.BLOCK_BYTES);
      if (in == null) {
        return null;
      }
      // Most cells are of past instances, and their version says so without decoding them.
      if (in.getLong(0) >= Math.max(1, join.base().version())) {
        join = join.join(new Block(value(in), ballot(in), ballot(in), value(in)));
      }
    }
    return join;
  }

  private static void encode(Value value, ByteBuffer out) {
    out.putLong(value.version()).put((byte) value.disks().size());
    for (long disk : value.disks()) {
      out.putLong(disk);
    }
    value.payload().encode(out);
  }

  private static void encode(Ballot ballot, ByteBuffer out) {
    out.putLong(ballot.round())
        .putLong(ballot.id().getMostSignificantBits())
        .putLong(ballot.id().getLeastSignificantBits());
  }

  private static Value value(ByteBuffer in) {
    long version = in.getLong();
    Long[] disks = new Long[in.get()];
    for (int i = 0; i < disks.length; i++) {
      disks[i] = in.getLong();
    }
    return new Value(version, List.of(disks), Bytes.decode(in));
  }

  private static Ballot ballot(ByteBuffer in) {
    return new Ballot(in.getLong(), new UUID(in.getLong(), in.getLong()));
  }
}
