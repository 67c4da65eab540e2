package dev.curia.diskpaxos.simulation;

import static dev.curia.diskpaxos.layout.Frames.BLOCK_BYTES;
import static dev.curia.diskpaxos.simulation.World.RULES;

import dev.curia.diskpaxos.layout.ClockReading;
import dev.curia.diskpaxos.layout.ObjectRegister;
import dev.curia.diskpaxos.layout.SeatedRegister;
import dev.curia.diskpaxos.layout.StoredBlocks;
import dev.curia.diskpaxos.layout.StoredRegister;
import dev.curia.diskpaxos.synod.Block;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;

/**
 * The bytes of one register on one disk. Beside each cell it remembers the blocks that were merged
 * into it, and demands that the cell is always their join.
 */
final class SimulatedDisk {
  private static final byte[] ZEROS = new byte[BLOCK_BYTES];

  final boolean isS3;
  private final World world;
  private final Referee referee;
  private final int firstCell;
  private final int cells;
  private final byte[][] blocks;
  private final long[] writtenAtNanos;
  private List<List<Block>> merged;
  private long id;

  SimulatedDisk(World world, Referee referee, boolean isS3, long id, Block initial) {
    this.world = world;
    this.referee = referee;
    this.isS3 = isS3;
    this.firstCell = isS3 ? 0 : RULES.gates();
    this.cells = isS3 ? 1 : RULES.seats();
    this.blocks = new byte[isS3 ? 1 : RULES.blocksPerRegister()][];
    this.writtenAtNanos = new long[blocks.length];
    format(id, initial);
  }

  long id() {
    return id;
  }

  void format(long newId, Block initial) {
    id = newId;
    merged = new ArrayList<>(Collections.nCopies(firstCell + cells, List.of()));
    merged.set(firstCell, List.of(initial));
    if (isS3) {
      blocks[0] = bytes(new ObjectRegister(id, 0).format(initial));
      return;
    }
    ByteBuffer all = ByteBuffer.allocate(blocks.length * BLOCK_BYTES);
    new SeatedRegister(id, RULES, 0, () -> null, world.random).format(initial, all);
    Arrays.setAll(blocks, position -> bytes(all.slice(position * BLOCK_BYTES, BLOCK_BYTES)));
  }

  /** The production code that one client runs against this disk. */
  StoredRegister open(Supplier<ClockReading> clock) {
    return isS3 ? new ObjectRegister(id, 0) : new SeatedRegister(id, RULES, 0, clock, world.random);
  }

  boolean isCell(int position) {
    return position >= firstCell && position < firstCell + cells;
  }

  /** Copies a block into its slot of the buffer, and adds what was merged into it to the list. */
  void read(int position, ByteBuffer into, int slot, List<Block> behind) {
    into.put(slot * BLOCK_BYTES, ZEROS).put(slot * BLOCK_BYTES, blocks[position]);
    if (isCell(position)) {
      behind.addAll(merged.get(position));
    }
  }

  /** What a read that starts now must cover. */
  Block join() {
    return join(merged.stream().flatMap(List::stream).toList());
  }

  /** Like S3's, it depends on the content alone. */
  String etag() {
    return HexFormat.of().formatHex(blocks[0]);
  }

  /** Lands a write that a client made in the course of merging {@code block}. */
  void write(int position, byte[] frame, Block block) {
    Block cell = isCell(position) ? StoredBlocks.cell(id, position, frame) : null;
    if (cell != null) {
      List<Block> all = new ArrayList<>(merged.get(position));
      all.add(block);
      if (!cell.equals(join(all))) {
        throw new AssertionError("a cell went down to " + cell + " from " + all);
      }
      all.removeIf(past -> past.instance() < cell.instance());
      merged.set(position, all);
      referee.written(id, block);
      if (!isS3 && !isCell(position + 1)) {
        world.reached.add(Rarity.LAST_ROW_USED);
      }
    } else if (!isS3 && isCell(position - cells)) {
      noteDoor(position, frame);
    }
    blocks[position] = frame;
    writtenAtNanos[position] = world.nowNanos();
  }

  private void noteDoor(int position, byte[] frame) {
    if (StoredBlocks.isTaken(id, position, blocks[position])
        && StoredBlocks.isTaken(id, position, frame)) {
      boolean old = world.nowNanos() - writtenAtNanos[position] > RULES.watchNanos();
      world.reached.add(old ? Rarity.SEAT_RECYCLED : Rarity.SEAT_RACE);
    }
  }

  /** Lands only the first bytes of a write. */
  void tear(int position, byte[] frame, Block block) {
    byte[] whole = Arrays.copyOf(frame, BLOCK_BYTES);
    byte[] torn = Arrays.copyOf(blocks[position], BLOCK_BYTES);
    System.arraycopy(frame, 0, torn, 0, world.random.nextInt(frame.length));
    if (Arrays.equals(torn, 0, frame.length, whole, 0, frame.length)) {
      write(position, frame, block);
      return;
    }
    blocks[position] = torn;
    if (isCell(position) && StoredBlocks.cell(id, position, torn) == null) {
      world.reached.add(Rarity.TORN_CELL);
    }
  }

  /** Flips a bit of any block, or zeroes it. */
  void rot() {
    int position = world.random.nextInt(blocks.length);
    byte[] rotten = world.random.nextBoolean() ? ZEROS.clone() : blocks[position].clone();
    rotten[world.random.nextInt(40)] ^= (byte) world.random.nextInt(2);
    blocks[position] = rotten;
  }

  boolean isIntact() {
    for (int position = firstCell; isCell(position); position++) {
      if (StoredBlocks.cell(id, position, blocks[position]) == null) {
        return false;
      }
    }
    return true;
  }

  static Block join(List<Block> blocks) {
    return blocks.stream().reduce(Block.NONE, Block::join);
  }

  static byte[] bytes(ByteBuffer frame) {
    byte[] bytes = new byte[frame.remaining()];
    frame.get(frame.position(), bytes);
    return bytes;
  }
}
