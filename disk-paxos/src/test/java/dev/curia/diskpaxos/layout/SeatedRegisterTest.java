package dev.curia.diskpaxos.layout;

import static dev.curia.diskpaxos.layout.Frames.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The production seat rules at their limits, on a disk in memory and a clock that is set. */
class SeatedRegisterTest {
  private static final SeatRules RULES = SeatRules.standard(8);
  private static final int UNRESERVED = RULES.seats() - RULES.reserved();
  private static final Step NO_SEAT = new Step.Refused("no free seat yet");

  private final ByteBuffer disk = ByteBuffer.allocate(RULES.blocksPerRegister() * BLOCK_BYTES);
  private final Random random = new Random(1);
  private long nowNanos;
  private long version = 1;

  @BeforeEach
  void format() {
    process(0).format(nextBlock(), disk);
  }

  @Test
  void whenCrashesFillTheSeatsOnlyNewAcquisitionsWait() {
    crash(UNRESERVED);
    SeatedRegister waiter = process(2);
    SeatedRegister holder = process(2);

    assertThat(run(waiter.merge(nextBlock(), false))).isEqualTo(NO_SEAT);
    assertMerges(holder, true);
    run(holder.leave());

    nowNanos += RULES.watchNanos();
    assertThat(run(waiter.merge(nextBlock(), false))).isEqualTo(NO_SEAT);
    nowNanos++;
    assertMerges(waiter, false);
  }

  @Test
  void aNewProcessOnTheCrashedOnesHostNeedsNoWatch() {
    crash(UNRESERVED);
    nowNanos += 2 * RULES.watchNanos() + 2_000_000;

    assertThat(run(process(2).merge(nextBlock(), false))).isEqualTo(NO_SEAT);
    assertMerges(process(1), false);
  }

  @Test
  void aWriteThatIsHeldUpForAnyTimeIsHarmlessUntilManyMoreSeatsAreAbandoned() {
    crash(30);
    SeatedRegister frozen = process(3);
    assertMerges(frozen, false);
    Step heldUp = frozen.merge(nextBlock(), false);
    crash(RULES.spared() - 1);

    SeatedRegister other = process(2);
    for (int call = 0; call < 10; call++) {
      nowNanos += 10 * RULES.watchNanos();
      assertMerges(other, false);
      run(other.leave());
    }

    assertThat(other.takenSeats()).isEqualTo(RULES.spared());
    int door = ((Step.Write) heldUp).position() + RULES.seats();
    assertThat(Mark.read(new Frames(7), door, disk, door * BLOCK_BYTES).began().host())
        .isEqualTo(3);
  }

  @Test
  void aCellTornAtAnyOffsetReadsAsOldOrNewOrDamaged() {
    SeatedRegister writer = process(1);
    Block old = assertMerges(writer, false);
    Block next = nextBlock();
    Step.Write write = (Step.Write) writer.merge(next, false);

    for (int length = 0; length <= write.frame().limit(); length++) {
      disk.put(write.position() * BLOCK_BYTES, write.frame(), 0, length);
      assertThat(run(process(2).read()))
          .isIn(new Step.Done(old), new Step.Done(next), new Step.Refused(StoredRegister.DAMAGED));
    }
    assertThat(run(process(2).read())).isEqualTo(new Step.Done(next));
  }

  @Test
  void aBlockThatStraysToAnotherPlaceIsDamage() {
    int cell = RULES.gates() * BLOCK_BYTES;
    disk.put(cell, disk, cell + BLOCK_BYTES, BLOCK_BYTES);

    assertThat(run(process(1).read())).isEqualTo(new Step.Refused(StoredRegister.DAMAGED));
  }

  private void crash(int processes) {
    for (int i = 0; i < processes; i++) {
      assertMerges(process(1), false);
    }
  }

  private Block assertMerges(SeatedRegister process, boolean urgent) {
    Block block = nextBlock();
    assertThat(run(process.merge(block, urgent))).isEqualTo(new Step.Done(block));
    return block;
  }

  private SeatedRegister process(long host) {
    return new SeatedRegister(
        7, RULES, 0, () -> new ClockReading(host, nowNanos, nowNanos / 1_000_000), random);
  }

  private Block nextBlock() {
    byte[] payload = new byte[600];
    random.nextBytes(payload);
    return Block.after(new Value(version++, List.of(7L), Bytes.copyOf(payload)));
  }

  private Step run(Step first) {
    Step step = first;
    while (true) {
      if (step instanceof Step.Read read) {
        step =
            read.then()
                .apply(disk.slice(read.position() * BLOCK_BYTES, read.count() * BLOCK_BYTES));
      } else if (step instanceof Step.Write write) {
        disk.put(write.position() * BLOCK_BYTES, write.frame().array());
        step = write.then().get();
      } else {
        return step;
      }
    }
  }
}
