package dev.curia.diskpaxos.layout;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * What a seat's door says. No mark is written twice, so a door that reads the same has not changed.
 *
 * @param claim the random id of the claim that wrote it
 * @param serial orders claims roughly, oldest first
 * @param began when that claim began
 */
record Mark(boolean taken, long claim, long serial, ClockReading began) {
  static final Mark UNUSED = new Mark(false, 0, 0, new ClockReading(0, 0, 0));

  /** The only thing that is ever written to a gate, so a late write cannot shut one. */
  static final Mark OPEN_GATE = new Mark(true, 0, 0, UNUSED.began);

  /** A damaged door counts as taken, by nobody's clock, and so is recycled after a full watch. */
  static Mark read(Frames frames, int position, ByteBuffer blocks, int offset) {
    ByteBuffer in = frames.open(position, blocks, offset);
    if (in == null) {
      CRC32C damage = new CRC32C();
      damage.update(blocks.slice(offset, Frames.BLOCK_BYTES));
      return new Mark(true, damage.getValue(), 0, UNUSED.began);
    }
    return new Mark(in.get() != 0, in.getLong(), in.getLong(), ClockReading.decode(in));
  }

  ByteBuffer seal(Frames frames, int position) {
    return frames.seal(
        position,
        out -> began.encode(out.put((byte) (taken ? 1 : 0)).putLong(claim).putLong(serial)));
  }

  Mark freed() {
    return new Mark(false, claim, serial, began);
  }

  /** A claim writes one taken mark and at most one free one. */
  boolean isSame(Mark other) {
    return claim == other.claim && taken == other.taken;
  }
}
