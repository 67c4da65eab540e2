package dev.curia.testkit;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replicas of a state machine in the calling thread, with no ports, files or waiting. They run the
 * production code, and everything that is left to chance follows from one seed.
 *
 * <p>Nothing happens between the test's calls. Time passes in {@link #advance}, and while the test
 * waits for a replica's future with {@code join} or {@code get}. For a future that is made from
 * several, such as by {@code allOf}, use {@link #await}.
 *
 * <p>Every command, value and result is passed through its codec and back, and the replicas are
 * compared after each command. A difference is thrown as an {@link AssertionError} by the call in
 * which it shows, or by {@link #close}.
 *
 * @param <C> a command
 * @param <V> a stored value
 * @param <R> the result of a command
 */
public final class TestCluster<C, V, R> implements AutoCloseable {
  /** This much of a longer {@link #advance} is simulated in full, at its start and at its end. */
  private static final long FULL_MICROS = 65_000_000;

  /** Replicas take this long to read each other's clocks, and to fire a timer. */
  private static final long STRIDE_MICROS = 250_000;

  private final World world;
  private final Comparison comparison;
  private final Function<String, Replica.Builder<C, V, R>> builders;
  private final Map<String, String> addresses = new TreeMap<>();
  private final Map<String, Replica<C, V, R>> replicas = new TreeMap<>();
  private boolean isClosed;

  private TestCluster(long seed, Function<String, Replica.Builder<C, V, R>> builders) {
    this.world = new World(seed);
    this.comparison = new Comparison(world);
    this.builders = builders;
  }

  /** Starts three replicas, named a, b and c. */
  public static <C, V, R> TestCluster<C, V, R> of(
      long seed, Supplier<Replica.Builder<C, V, R>> builders) {
    return of(seed, 3, name -> builders.get());
  }

  /**
   * Starts replicas that are named a, b and so on, and waits until they serve.
   *
   * @param size from 1 to 7
   * @param builders describes the replica of a name anew each time that it starts, with its
   *     machine, codecs and any listener. The members are added to that
   */
  public static <C, V, R> TestCluster<C, V, R> of(
      long seed, int size, Function<String, Replica.Builder<C, V, R>> builders) {
    if (size < 1 || size > 7) {
      throw new IllegalArgumentException("a cluster has from 1 to 7 replicas");
    }
    TestCluster<C, V, R> cluster = new TestCluster<>(seed, builders);
    for (int index = 0; index < size; index++) {
      // Nothing listens there. Replicas reach each other by name.
      cluster.addresses.put(String.valueOf((char) ('a' + index)), "127.0.0.1:" + (index + 1));
    }
    cluster.heal();
    return cluster;
  }

  /** The names of all the replicas, running or not. */
  public List<String> names() {
    return List.copyOf(addresses.keySet());
  }

  /** The latest replica of this name. Once it has crashed or stopped, its requests fail. */
  public Replica<C, V, R> replica(String name) {
    return Objects.requireNonNull(replicas.get(known(name)));
  }

  /** One of the running replicas, which the seed chooses. */
  public Replica<C, V, R> anyReplica() {
    List<String> running = names().stream().filter(world::isRunning).toList();
    return replica(world.dice.oneOf(running.isEmpty() ? names() : running));
  }

  /** The time on every replica's clock. It starts at the same moment in each test. */
  public Instant now() {
    return Instant.EPOCH.plus(world.wallMicros(), ChronoUnit.MICROS);
  }

  /** Lets time pass. In a long span the clocks skip from each timer to the next. */
  public void advance(Duration span) {
    if (span.isNegative()) {
      throw new IllegalArgumentException("time does not go back");
    }
    long end = world.wallMicros() + TimeUnit.MICROSECONDS.convert(span);
    world.runFor(Math.min(end - world.wallMicros(), FULL_MICROS));
    while (end - world.wallMicros() > FULL_MICROS) {
      world.skipTo(Math.min(end - FULL_MICROS, world.nextTimerMicros()));
      world.runFor(STRIDE_MICROS);
    }
    world.runFor(Math.max(0, end - world.wallMicros()));
  }

  /** Lets time pass until the condition holds, which it must within ten simulated minutes. */
  public void advanceUntil(BooleanSupplier condition) {
    world.runUntil(condition, "the condition to hold");
  }

  /** Lets time pass until any future completes, and returns what its {@code join} does. */
  public <T> T await(CompletableFuture<T> future) {
    world.runUntil(future::isDone, "a future");
    return future.join();
  }

  /** Cuts the replica's power. What it had not synced may be lost. */
  public void crash(String name) {
    world.crash(known(name));
  }

  /** Starts the replica again on its disk. If it is running, it is first closed. */
  public void restart(String name) {
    replica(name).close();
    start(name);
  }

  /** Crashes the replica, and starts it on a blank disk, so that the others have to rebuild it. */
  public void wipe(String name) {
    crash(name);
    world.replaceDisk(name);
    start(name);
  }

  /** Cuts these replicas off from the others, in place of any earlier partition. */
  public void partition(String... side) {
    world.partition(Stream.of(side).map(this::known).collect(Collectors.toSet()));
  }

  /** Ends all faults, starts the replicas that are down, and waits until all of them serve. */
  public void heal() {
    world.endFaults();
    names().stream().filter(name -> !world.isRunning(name)).forEach(this::start);
    world.runUntil(
        () -> replicas.values().stream().map(Replica::status).allMatch(TestCluster::isWhole),
        "every replica to serve");
  }

  private static boolean isWhole(Status status) {
    return status.serving()
        && status.members().stream()
            .allMatch(
                member -> member.voting() && member.reachable() && member.figures().backlog() < 16);
  }

  /**
   * From now until {@link #heal}, crashes, restarts and partitions replicas as time passes. A fault
   * comes about every second, and lasts up to two.
   */
  public void injectFaults() {
    world.beginFaults();
    world.whileFaulty(world.dice.between(1_000, 1_000_000), this::strike);
  }

  private void strike() {
    String victim = world.dice.oneOf(names());
    switch (world.dice.below(3)) {
      case 0 -> partition(victim);
      case 1 -> crash(victim);
      default -> world.stop(victim);
    }
    world.whileFaulty(
        world.dice.between(1_000, 2_000_000),
        () -> {
          partition();
          if (!world.isRunning(victim)) {
            start(victim);
          }
        });
    world.whileFaulty(world.dice.between(1_000, 2_000_000), this::strike);
  }

  /**
   * Heals the cluster, has a replica run its log again, and compares all the replicas' states.
   *
   * @throws AssertionError if they differ
   */
  public void verify() {
    heal();
    // A change is compared once it is synced, so the crash below must not come before that.
    world.runFor(STRIDE_MICROS);
    comparison.letRealTimePass();
    crash(names().get(0));
    heal();
    Verification result = await(replica(names().get(0)).verify());
    if (!result.agree()) {
      world.fail("the replicas' states differ: " + result.digests(), null);
    }
    world.throwIfFailed();
  }

  /** Does {@link #verify}, unless the cluster has already thrown. */
  @Override
  public void close() {
    if (!isClosed && !world.hasThrown()) {
      isClosed = true;
      verify();
    }
    names().forEach(world::crash);
  }

  private void start(String name) {
    try {
      replicas.put(
          name,
          builders
              .apply(name)
              .cluster(name, addresses)
              .open((settings, program, hasListener) ->
                  new SimulatedHost<>(world, comparison, settings, program)));
    } catch (IOException e) {
      world.fail(name + " does not start: " + e.getMessage(), e);
    }
    world.throwIfFailed();
  }

  private String known(String name) {
    if (!addresses.containsKey(name)) {
      throw new IllegalArgumentException("there is no replica '" + name + "', only " + names());
    }
    return name;
  }
}
