package dev.curia.diskpaxos.layout;

import static dev.curia.diskpaxos.layout.Frames.BLOCK_BYTES;

import dev.curia.diskpaxos.synod.Block;
import java.nio.ByteBuffer;
import java.util.BitSet;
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
 * <p>Seats come in rows. A row's <em>gate</em> is opened, for good, before any of its cells is
 * written, so reads stay short until crashes have filled the first rows.
 *
 * <p>The layout is all gates, cells, doors and name plates, in that order. Run one step at a time.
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
  private final Supplier<ClockReading> clock;
  private final RandomGenerator random;
  private final SeatChart chart;
  private final BitSet gatesWritten = new BitSet();
  private int openRows = 1;
  private @Nullable ClockReading chartedAt;
  private @Nullable Tenure tenure;

  public SeatedRegister(
      long disk,
      SeatRules rules,
      int firstBlock,
      Supplier<ClockReading> clock,
      RandomGenerator random) {
    this.frames = new Frames(disk);
    this.rules = rules;
    this.firstBlock = firstBlock;
    this.clock = clock;
    this.random = random;
    this.chart = new SeatChart(rules, random);
  }

  /** Fills {@code blocks}, which must hold zeros, with the register's first state. */
  public void format(Block initial, ByteBuffer blocks) {
    for (int row = 1; row < rules.rows(); row++) {
      place(blocks, gate(row), Mark.UNUSED.seal(frames, gate(row)));
    }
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
      return readOwnCell(held, again);
    }
    if (!isRecent(chartedAt)) {
      return scan(join -> again.get());
    }
    int seat = chart.choose(urgent, clock.get());
    if (seat == SeatChart.NO_SEAT) {
      chartedAt = null;
      return new Step.Refused("no free seat yet");
    }
    return openGate(seat / rules.seatsPerRow(), () -> claim(seat, again));
  }

  /** Writes even a gate that was read as open, since that read may have raced a failing write. */
  private Step openGate(int row, Supplier<Step> then) {
    if (row == 0 || gatesWritten.get(row)) {
      return then.get();
    }
    return new Step.Write(
        gate(row),
        Mark.OPEN_GATE.seal(frames, gate(row)),
        () -> {
          gatesWritten.set(row);
          return then.get();
        });
  }

  private Step writeCell(Tenure held, Block join) {
    // A write that fails may land later and undo a newer one, so the seat is ours only on success.
    tenure = null;
    return new Step.Write(
        cell(held.seat),
        Cells.seal(frames, cell(held.seat), join),
        () -> {
          tenure = new Tenure(held.seat, held.mark, join);
          return readCells(MAX_READS, Step.Done::new);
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

  private boolean isRecent(@Nullable ClockReading stamp) {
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

  /** Reads the cells of the open rows, and then their doors. */
  private Step scan(Function<Block, Step> then) {
    return readCells(MAX_READS, join -> readDoors(() -> then.apply(join)));
  }

  private Step readCells(int readsLeft, Function<Block, Step> then) {
    int seats = openRows * rules.seatsPerRow();
    return new Step.Read(
        firstBlock,
        rules.gates() + seats,
        blocks -> {
          if (findsAnotherRowOpen(blocks)) {
            return readCells(readsLeft, then);
          }
          ByteBuffer cells = blocks.position(rules.gates() * BLOCK_BYTES).slice();
          Block join = Cells.join(frames, cell(0), seats, cells);
          if (join == null) {
            return readsLeft > 1 ? readCells(readsLeft - 1, then) : giveUp();
          }
          return then.apply(join);
        });
  }

  /** A damaged gate counts as open. */
  private boolean findsAnotherRowOpen(ByteBuffer gates) {
    for (int row = rules.rows() - 1; row >= openRows; row--) {
      if (Mark.read(frames, gate(row), gates, (row - 1) * BLOCK_BYTES).taken()) {
        openRows = row + 1;
        return true;
      }
    }
    return false;
  }

  /** Nobody else writes this cell now, so a bad checksum is damage. */
  private Step readOwnCell(Tenure held, Supplier<Step> then) {
    return new Step.Read(
        cell(held.seat),
        1,
        block -> {
          Block cell = Cells.join(frames, cell(held.seat), 1, block);
          if (cell == null) {
            return giveUp();
          }
          tenure = new Tenure(held.seat, held.mark, cell);
          return then.get();
        });
  }

  /** The disk may have been wiped or formatted anew, so not even our door is ours to write. */
  private Step giveUp() {
    tenure = null;
    chartedAt = null;
    return new Step.Refused(DAMAGED);
  }

  private Step readDoors(Supplier<Step> then) {
    int seats = openRows * rules.seatsPerRow();
    return new Step.Read(
        door(0),
        seats,
        blocks -> {
          ClockReading now = clock.get();
          for (int seat = 0; seat < seats; seat++) {
            chart.saw(seat, Mark.read(frames, door(seat), blocks, seat * BLOCK_BYTES), now.nanos());
          }
          chartedAt = now;
          return then.get();
        });
  }

  private int gate(int row) {
    return firstBlock + row - 1;
  }

  private int cell(int seat) {
    return firstBlock + rules.gates() + seat;
  }

  private int door(int seat) {
    return cell(seat) + rules.seats();
  }

  private int plate(int seat) {
    return door(seat) + rules.seats();
  }
}
