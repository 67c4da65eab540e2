package dev.curia.diskpaxos.layout;

import static dev.curia.diskpaxos.layout.Frames.BLOCK_BYTES;

import dev.curia.diskpaxos.synod.Block;
import java.nio.ByteBuffer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A register on a disk that can only read and write blocks, as one process sees it.
 *
 * <p>Disk Paxos gives each process a block of its own. Here a process borrows one, the cell of a
 * <em>seat</em>, for the few milliseconds of a call. A cell never goes down because at most one
 * process may write it, and that one writes only joins with what the cell held.
 *
 * <p>The layout is all cells, then all doors, then all name plates. Run one step at a time.
 */
public final class SeatedRegister implements StoredRegister {
  /** A read can race a write, so one bad checksum does not yet mean damage. */
  private static final int MAX_READS = 3;

  private static final int MAX_ROUNDS = 8;

  /** A seat that this process has won; {@code cell} is null until it has been read. */
  private record Tenure(int seat, Mark mark, @Nullable Block cell) {}

  private final Frames frames;
  private final SeatRules rules;
  private final int firstBlock;
  private final Supplier<Stamp> clock;
  private final RandomGenerator random;
  private final SeatChart chart;
  private @Nullable Stamp chartedAt;
  private @Nullable Tenure tenure;

  public SeatedRegister(
      long disk, SeatRules rules, int firstBlock, Supplier<Stamp> clock, RandomGenerator random) {
    this.frames = new Frames(disk);
    this.rules = rules;
    this.firstBlock = firstBlock;
    this.clock = clock;
    this.random = random;
    this.chart = new SeatChart(rules, random);
  }

  /** Fills {@code blocks}, which must hold zeros, with the register's first state. */
  public void format(Block initial, ByteBuffer blocks) {
    for (int seat = 0; seat < rules.seats(); seat++) {
      place(blocks, cell(seat), Cells.seal(frames, cell(seat), seat == 0 ? initial : Block.NONE));
      place(blocks, door(seat), Mark.UNUSED.seal(frames, door(seat)));
    }
  }

  private void place(ByteBuffer blocks, int position, ByteBuffer frame) {
    blocks.put((position - firstBlock) * BLOCK_BYTES, frame, 0, frame.limit());
  }

  @Override
  public Step read() {
    return scan(Step.Done::new);
  }

  @Override
  public Step merge(Block block, boolean urgent) {
    return tryMerge(block, urgent, MAX_ROUNDS);
  }

  @Override
  public Step leave() {
    return freeSeats(MAX_ROUNDS);
  }

  @Override
  public int takenSeats() {
    return chart.seats(true).size();
  }

  private Step tryMerge(Block block, boolean urgent, int roundsLeft) {
    Tenure held = liveTenure();
    if (held != null && held.cell != null) {
      return writeCell(held, held.cell.join(block));
    }
    if (roundsLeft == 0) {
      return new Step.Refused("too slow or too busy to claim a seat");
    }
    Supplier<Step> again = () -> tryMerge(block, urgent, roundsLeft - 1);
    if (held != null) {
      return readCells(
          cell(held.seat),
          1,
          1,
          MAX_READS,
          cell -> {
            tenure = new Tenure(held.seat, held.mark, cell);
            return again.get();
          });
    }
    if (!isRecent(chartedAt)) {
      return scan(join -> again.get());
    }
    int seat = chart.choose(urgent, clock.get());
    if (seat == SeatChart.NO_SEAT) {
      chartedAt = null;
      return new Step.Refused("no free seat yet");
    }
    return claim(seat, again);
  }

  private Step writeCell(Tenure held, Block join) {
    // A write that fails may land later and undo a newer one, so the seat is ours only on success.
    tenure = null;
    return new Step.Write(
        cell(held.seat),
        Cells.seal(frames, cell(held.seat), join),
        () -> {
          tenure = new Tenure(held.seat, held.mark, join);
          return readCells(firstBlock, rules.seats(), rules.seats(), MAX_READS, Step.Done::new);
        });
  }

  /** Frees our own seat, and then recycles a few abandoned ones by claiming and freeing them. */
  private Step freeSeats(int roundsLeft) {
    Tenure held = liveTenure();
    if (held != null) {
      tenure = null;
      Mark freed = held.mark.freed();
      return writeDoor(
          held.seat,
          freed,
          () -> {
            chart.left(held.seat, freed);
            return freeSeats(roundsLeft);
          });
    }
    int seat = chart.chooseAbandoned(clock.get());
    if (seat == SeatChart.NO_SEAT || roundsLeft == 0) {
      return new Step.Done(Block.NONE);
    }
    Supplier<Step> again = () -> freeSeats(roundsLeft - 1);
    return isRecent(chartedAt) ? claim(seat, again) : scan(join -> again.get());
  }

  /**
   * Lamport's splitter: sign the plate, check the door, shut the door, check the plate. Of those
   * who found the same mark on the door, at most one wins. A loser leaves the door alone, because
   * another may have won.
   */
  private Step claim(int seat, Supplier<Step> then) {
    Mark expected = chart.mark(seat);
    Mark mine = new Mark(true, random.nextLong(), chart.nextSerial(), clock.get());
    Supplier<Step> checkPlate =
        () ->
            readMark(
                plate(seat),
                signed -> {
                  if (signed.isSame(mine)) {
                    tenure = new Tenure(seat, mine, null);
                  }
                  return then.get();
                });
    Function<Mark, Step> checkDoor =
        found -> {
          chart.saw(seat, found, clock.get().nanos());
          boolean open = found.isSame(expected) && isRecent(mine.began());
          return open ? writeDoor(seat, mine, checkPlate) : then.get();
        };
    return new Step.Write(
        plate(seat), mine.seal(frames, plate(seat)), () -> readMark(door(seat), checkDoor));
  }

  /** Past its tenure a seat may be recycled at any time, so it has to be claimed again. */
  private @Nullable Tenure liveTenure() {
    if (tenure != null && !isRecent(tenure.mark.began())) {
      chart.left(tenure.seat, tenure.mark);
      tenure = null;
    }
    return tenure;
  }

  private boolean isRecent(@Nullable Stamp stamp) {
    return stamp != null && clock.get().nanos() - stamp.nanos() < rules.tenureNanos();
  }

  private Step writeDoor(int seat, Mark mark, Supplier<Step> then) {
    return new Step.Write(
        door(seat),
        mark.seal(frames, door(seat)),
        () -> {
          chart.saw(seat, mark, clock.get().nanos());
          return then.get();
        });
  }

  private Step readMark(int position, Function<Mark, Step> then) {
    return new Step.Read(position, 1, block -> then.apply(Mark.read(frames, position, block, 0)));
  }

  private Step scan(Function<Block, Step> then) {
    return readCells(firstBlock, rules.seats(), 2 * rules.seats(), MAX_READS, then);
  }

  /** Reads {@code count} blocks: {@code cells} cells and, if there are more, the doors. */
  private Step readCells(
      int position, int cells, int count, int readsLeft, Function<Block, Step> then) {
    return new Step.Read(
        position,
        count,
        blocks -> {
          Block join = Cells.join(frames, position, cells, blocks);
          if (join == null) {
            return readsLeft > 1
                ? readCells(position, cells, count, readsLeft - 1, then)
                : giveUp();
          }
          if (count > cells) {
            chartDoors(blocks);
          }
          return then.apply(join);
        });
  }

  /** The disk may have been wiped or formatted anew, so not even our door is ours to write. */
  private Step giveUp() {
    tenure = null;
    chartedAt = null;
    return new Step.Refused(DAMAGED);
  }

  private void chartDoors(ByteBuffer blocks) {
    Stamp now = clock.get();
    for (int seat = 0; seat < rules.seats(); seat++) {
      int offset = (door(seat) - firstBlock) * BLOCK_BYTES;
      chart.saw(seat, Mark.read(frames, door(seat), blocks, offset), now.nanos());
    }
    chartedAt = now;
  }

  private int cell(int seat) {
    return firstBlock + seat;
  }

  private int door(int seat) {
    return firstBlock + rules.seats() + seat;
  }

  private int plate(int seat) {
    return firstBlock + 2 * rules.seats() + seat;
  }
}
