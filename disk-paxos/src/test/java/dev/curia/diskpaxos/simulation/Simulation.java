package dev.curia.diskpaxos.simulation;

import static dev.curia.diskpaxos.simulation.World.MILLIS;
import static dev.curia.diskpaxos.simulation.World.RULES;
import static java.util.stream.Collectors.toSet;

import dev.curia.diskpaxos.layout.ClockReading;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.synod.Value;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * One seeded run of clients on one register. It ends by stopping the faults and wanting a write.
 */
final class Simulation {
  private static final long STORM_NANOS = 250 * MILLIS;
  private static final long RECOVERY_NANOS = 50 * RULES.watchNanos();

  private final World world;
  private final Referee referee;
  private final List<SimulatedDisk> everyDisk = new ArrayList<>();
  private final List<SimulatedDisk> listed;
  private final List<Client> clients = new ArrayList<>();
  private long lastDiskId;
  private int writes;
  private boolean storming = true;

  Simulation(long seed) {
    world = new World(seed);
    lastDiskId = List.of(1, 3, 3, 3, 3, 3, 3, 5).get(world.random.nextInt(8));
    Value first = new Value(1, LongStream.rangeClosed(1, lastDiskId).boxed().toList(), Bytes.EMPTY);
    referee = new Referee(world, first);
    for (long id : first.disks()) {
      addDisk(id, Block.after(first));
    }
    listed = new ArrayList<>(everyDisk);
  }

  /** Runs these seeds, and returns what they reached between them. */
  static Set<Rarity> campaign(long firstSeed, int runs) {
    Set<Rarity> reached = EnumSet.noneOf(Rarity.class);
    for (long seed = firstSeed; seed < firstSeed + runs; seed++) {
      try {
        reached.addAll(new Simulation(seed).run().reached);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
      }
    }
    return reached;
  }

  World run() {
    for (int count = world.random.nextInt(2, 5); count > 0; count--) {
      clients.add(startClient());
    }
    disturb();
    world.runUntil(STORM_NANOS, () -> false);
    storming = false;
    world.calmDown();
    clients.forEach(Client::crash);
    world.runUntil(Long.MAX_VALUE, () -> false);
    demandProgress();
    return world;
  }

  private void demandProgress() {
    Set<Long> intact =
        everyDisk.stream().filter(SimulatedDisk::isIntact).map(SimulatedDisk::id).collect(toSet());
    if (!referee.canProgressWith(intact)) {
      return;
    }
    world.reached.add(Rarity.PROGRESS_DEMANDED);
    AtomicBoolean done = new AtomicBoolean();
    new Client(world, referee, clock(9), everyDisk).call(write(), () -> done.set(true));
    world.runUntil(world.nowNanos() + RECOVERY_NANOS, done::get);
    if (!done.get()) {
      throw new AssertionError("no progress with a healthy majority");
    }
  }

  private SimulatedDisk addDisk(long id, Block initial) {
    boolean isS3 = world.has(Fault.S3) && world.random.nextInt(3) > 0;
    everyDisk.add(new SimulatedDisk(world, referee, isS3, id, initial));
    return everyDisk.get(everyDisk.size() - 1);
  }

  /** Hosts differ in their clocks' origin, and by up to 1% in rate. */
  private Supplier<ClockReading> clock(int host) {
    return () -> {
      long nanos = 777 * MILLIS * host + world.nowNanos() * (99 + host % 3) / 100;
      return new ClockReading(host, nanos, nanos / MILLIS);
    };
  }

  private Client startClient() {
    List<SimulatedDisk> paths = new ArrayList<>(listed);
    if (world.mishap(Fault.DUPLICATE_PATH, 2)) {
      paths.set(0, any(paths));
    }
    Client client = new Client(world, referee, clock(world.random.nextInt(1, 5)), paths);
    keepCalling(client);
    return client;
  }

  private void keepCalling(Client client) {
    world.after(
        world.random.nextLong(world.random.nextBoolean() ? MILLIS : 10 * MILLIS),
        () -> {
          if (storming && clients.contains(client)) {
            client.call(world.mishap(2) ? Change.READ : write(), () -> keepCalling(client));
          }
        });
  }

  /** Also swaps in a repaired disk, so that swaps race each other and every kind of call. */
  private Change write() {
    Bytes payload = Bytes.utf8("w" + ++writes);
    return current -> {
      for (int slot = 0; storming && slot < listed.size(); slot++) {
        if (current.disks().get(slot) != listed.get(slot).id()) {
          return current.nextWithDisk(current.disks().get(slot), listed.get(slot).id());
        }
      }
      return current.next(payload);
    };
  }

  private void disturb() {
    if (!storming) {
      return;
    }
    if (world.mishap(2)) {
      any(any(clients).lanes).cut(world.random.nextLong(20 * MILLIS));
    }
    if (world.mishap(Fault.CRASHES, 4)) {
      int victim = world.random.nextInt(clients.size());
      clients.get(victim).crash();
      clients.set(victim, startClient());
    }
    if (world.mishap(Fault.ROT, 30)) {
      any(listed).rot();
    }
    if (listed.size() > 1 && world.mishap(Fault.REPAIRS, 10)) {
      repair();
    }
    world.after(world.random.nextLong(6 * MILLIS), this::disturb);
  }

  private void repair() {
    SimulatedDisk old = listed.stream().filter(it -> !it.isIntact()).findAny().orElse(any(listed));
    Set<Long> others =
        listed.stream()
            .filter(disk -> !disk.equals(old) && disk.isIntact())
            .map(SimulatedDisk::id)
            .collect(toSet());
    if (!referee.canProgressWith(others)) {
      return;
    }
    if (world.random.nextBoolean()) {
      old.format(++lastDiskId, Block.NONE);
    } else {
      listed.set(listed.indexOf(old), addDisk(++lastDiskId, Block.NONE));
      int moved = world.random.nextInt(clients.size());
      clients.get(moved).crash();
      clients.set(moved, startClient());
    }
  }

  private <T> T any(List<T> items) {
    return items.get(world.random.nextInt(items.size()));
  }
}
