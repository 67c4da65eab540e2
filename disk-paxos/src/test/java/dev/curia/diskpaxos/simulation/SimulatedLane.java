package dev.curia.diskpaxos.simulation;

import static dev.curia.diskpaxos.layout.Frames.BLOCK_BYTES;
import static dev.curia.diskpaxos.simulation.World.MAX_WRITE_DELAY_NANOS;
import static dev.curia.diskpaxos.simulation.World.RULES;

import dev.curia.diskpaxos.layout.ClockReading;
import dev.curia.diskpaxos.layout.Step;
import dev.curia.diskpaxos.layout.StoredRegister;
import dev.curia.diskpaxos.synod.Block;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One client's path to one disk. It runs one job at a time, and its I/O takes time and fails. */
final class SimulatedLane {
  /** A process can be frozen for any time, except between deciding on a write and making it. */
  private static final long MAX_PAUSE_NANOS = 3 * RULES.watchNanos();

  /**
   * A disk's vote.
   *
   * @param blocks all that were merged into the cells that it read
   * @param floor the disk's whole join when that read began
   */
  record Answer(long disk, Block join, List<Block> blocks, Block floor) {}

  /** A job is dropped if it is not {@code wanted} when its turn comes; a failure answers null. */
  record Job(
      Function<StoredRegister, Step> first,
      Block merge,
      BooleanSupplier wanted,
      Consumer<Answer> done) {}

  final SimulatedDisk disk;
  private final World world;
  private final Supplier<ClockReading> clock;
  private final Deque<Job> jobs = new ArrayDeque<>();
  private final ByteBuffer buffer = ByteBuffer.allocate(2 * RULES.seats() * BLOCK_BYTES);
  private StoredRegister register;
  private long openedId;
  private boolean failed = true;
  private Job running;
  private List<Block> behind = List.of();
  private Block mustCover = Block.NONE;
  private long cutUntilNanos;
  private boolean dead;

  SimulatedLane(World world, SimulatedDisk disk, Supplier<ClockReading> clock) {
    this.world = world;
    this.disk = disk;
    this.clock = clock;
  }

  void kill() {
    dead = true;
  }

  void cut(long nanos) {
    cutUntilNanos = world.nowNanos() + nanos;
  }

  void submit(Job job) {
    jobs.add(job);
    startNext();
  }

  private void startNext() {
    jobs.removeIf(job -> !job.wanted.getAsBoolean());
    if (dead || running != null || jobs.isEmpty()) {
      return;
    }
    // Like Lane, it learns of a new disk id only by reading the header after a failure.
    if (failed && openedId != disk.id()) {
      openedId = disk.id();
      register = disk.open(clock);
    }
    running = jobs.poll();
    perform(running.first.apply(register));
  }

  private void finish(Answer answer) {
    Job job = running;
    running = null;
    failed = answer == null;
    job.done.accept(answer);
    startNext();
  }

  private void perform(Step step) {
    if (step instanceof Step.Done done) {
      finish(new Answer(openedId, done.join(), behind, mustCover));
    } else if (step instanceof Step.Refused refused) {
      if (refused.reason().equals(StoredRegister.DAMAGED)) {
        world.reached.add(Rarity.DAMAGE_REFUSED);
      } else if (refused.reason().contains("no free seat")) {
        world.reached.add(Rarity.NO_FREE_SEAT);
      }
      finish(null);
    } else if (world.nowNanos() < cutUntilNanos) {
      later(() -> finish(null));
    } else if (step instanceof Step.Read read) {
      read(read);
    } else if (step instanceof Step.Write write) {
      write(write);
    } else if (step instanceof Step.Get get) {
      get(get);
    } else {
      put((Step.Put) step);
    }
  }

  /** A long read is not atomic: each block comes from one of two moments. */
  private void read(Step.Read read) {
    List<Block> found = new ArrayList<>();
    int early = world.random.nextInt();
    Block floor = disk.join();
    later(() -> {
      copy(read, early, found);
      later(() -> {
        copy(read, ~early, found);
        if (read.position() == 0) {
          behind = found;
          mustCover = floor;
        }
        if (world.mishap(Fault.TORN_WRITES, 100)) {
          // What a read sees when it races a write.
          buffer.putLong(world.random.nextInt(read.count()) * BLOCK_BYTES + 4, 0);
        }
        perform(read.then().apply(buffer.slice(0, read.count() * BLOCK_BYTES)));
      });
    });
  }

  private void copy(Step.Read read, int slots, List<Block> found) {
    for (int slot = 0; slot < read.count(); slot++) {
      if ((slots >> slot & 1) != 0) {
        disk.read(read.position() + slot, buffer, slot, found);
      }
    }
  }

  private void write(Step.Write write) {
    byte[] frame = SimulatedDisk.bytes(write.frame());
    Block block = running.merge;
    boolean reportsFailure = world.mishap(Fault.LATE_WRITES, 40);
    long delay =
        reportsFailure
            ? world.random.nextLong(MAX_WRITE_DELAY_NANOS)
            : world.latency(MAX_WRITE_DELAY_NANOS);
    if (reportsFailure) {
      later(() -> finish(null));
    }
    world.after(
        delay,
        () -> {
          boolean orphan = reportsFailure || dead;
          if (orphan && world.mishap(Fault.TORN_WRITES, 10)) {
            disk.tear(write.position(), frame, block);
          } else if (!orphan || !world.mishap(4)) {
            disk.write(write.position(), frame, block);
            if (orphan && disk.isCell(write.position())) {
              world.reached.add(Rarity.LATE_CELL_WRITE);
            }
          }
          if (!orphan) {
            later(() -> perform(write.then().get()));
          }
        });
  }

  private void get(Step.Get get) {
    later(() -> {
      behind = snapshot();
      Step.Fetched fetched = new Step.Fetched(buffer.slice(0, BLOCK_BYTES), disk.etag());
      later(() -> perform(get.then().apply(fetched)));
    });
  }

  private void put(Step.Put put) {
    Block block = running.merge;
    if (world.mishap(10)) {
      // The SDK timed out on an earlier try of this request, which is still on its way.
      world.after(
          world.latency(MAX_PAUSE_NANOS),
          () -> {
            if (land(put, block)) {
              world.reached.add(Rarity.PUT_LANDED_UNKNOWN);
            }
          });
    }
    later(() -> {
      boolean written = !world.mishap(20) && land(put, block);
      behind = snapshot();
      later(() -> perform(put.then().apply(written)));
    });
  }

  private boolean land(Step.Put put, Block block) {
    if (!put.etag().equals(disk.etag())) {
      world.reached.add(Rarity.PUT_REFUSED);
      return false;
    }
    disk.write(0, SimulatedDisk.bytes(put.frame()), block);
    return true;
  }

  private List<Block> snapshot() {
    List<Block> found = new ArrayList<>();
    disk.read(0, buffer, 0, found);
    return found;
  }

  private void later(Runnable action) {
    world.after(
        world.latency(world.mishap(5) ? MAX_PAUSE_NANOS : 4 * World.MILLIS),
        () -> {
          if (!dead) {
            action.run();
          }
        });
  }
}
