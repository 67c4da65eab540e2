package dev.curia.testkit;

import dev.curia.replication.platform.Platform;
import dev.curia.testkit.world.Dice;
import dev.curia.testkit.world.SimulatedVolume;
import dev.curia.testkit.world.Timeline;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The time, the network and the disks of one test, and the first thing that went wrong in it. */
final class World {
  private static final long START_MICROS = 1_800_000_000_000_000L;
  private static final long PATIENCE_MICROS = 600_000_000;

  final Dice dice;
  final Timeline timeline = new Timeline();

  private final long seed;
  private final Map<String, SimulatedVolume> disks = new HashMap<>();
  private final Map<String, SimulatedHost<?, ?, ?>> hosts = new TreeMap<>();
  private Set<String> cutOff = Set.of();
  private long skippedMicros;

  /** Counts the times that faults have begun or ended, so that older ones are dropped. */
  private int faultsChanged;

  private boolean isInReplica;
  private @Nullable AssertionError failure;
  private boolean hasThrown;

  World(long seed) {
    this.seed = seed;
    this.dice = new Dice(seed);
  }

  long wallMicros() {
    return START_MICROS + skippedMicros + timeline.nowMicros();
  }

  void skipTo(long wallMicros) {
    skippedMicros += Math.max(0, wallMicros - wallMicros());
  }

  long nextTimerMicros() {
    return hosts.values().stream()
        .mapToLong(SimulatedHost::nextTimerMicros)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  void runFor(long micros) {
    long end = timeline.nowMicros() + micros;
    do {
      throwIfFailed();
    } while (step(end));
  }

  void runUntil(BooleanSupplier condition, String awaited) {
    long end = timeline.nowMicros() + PATIENCE_MICROS;
    for (throwIfFailed(); !condition.getAsBoolean(); throwIfFailed()) {
      if (!step(end)) {
        fail("waited ten simulated minutes for " + awaited, null);
      }
    }
  }

  private boolean step(long endMicros) {
    if (isInReplica) {
      throw new IllegalStateException(
          "a command or a query cannot wait, since nothing else would run");
    }
    return timeline.step(endMicros);
  }

  /** Runs a replica's own code, in which nothing may wait. */
  void inReplica(Platform.Job code) throws IOException {
    boolean was = isInReplica;
    isInReplica = true;
    try {
      code.run();
    } finally {
      isInReplica = was;
    }
  }

  /**
   * The replicas would catch an exception, so it is kept until the test's own call can throw it.
   */
  void fail(String what, @Nullable Throwable cause) {
    if (failure == null) {
      failure = new AssertionError(what + " (seed " + seed + ")", cause);
    }
  }

  void throwIfFailed() {
    if (failure != null) {
      // A listener or a callback may be the caller, and swallow it. So it is thrown each time.
      hasThrown = !timeline.isInStep();
      throw failure;
    }
  }

  boolean hasThrown() {
    return hasThrown;
  }

  SimulatedVolume diskOf(String name) {
    return disks.computeIfAbsent(name, absent -> new SimulatedVolume(name, dice));
  }

  void replaceDisk(String name) {
    disks.remove(name);
  }

  void add(String name, SimulatedHost<?, ?, ?> host) {
    hosts.put(name, host);
  }

  boolean isRunning(String name) {
    return hosts.containsKey(name);
  }

  /** The process has ended, and so its peers' links to it close. */
  void remove(String name) {
    hosts.remove(name);
    hosts.keySet().forEach(peer -> carry(name, peer, host -> host.disconnected(name)));
  }

  void stop(String name) {
    SimulatedHost<?, ?, ?> host = hosts.get(name);
    if (host != null) {
      host.beginClose();
    }
  }

  void crash(String name) {
    SimulatedHost<?, ?, ?> host = hosts.get(name);
    if (host != null) {
      host.end("this replica has crashed", null);
      diskOf(name).cutPower();
    }
  }

  /** Has something happen at a replica after a trip through the network, unless that is cut. */
  void carry(String from, String to, Consumer<SimulatedHost<?, ?, ?>> arrival) {
    timeline.after(
        dice.between(50, 1_000),
        () -> {
          SimulatedHost<?, ?, ?> host = hosts.get(to);
          if (host != null && cutOff.contains(from) == cutOff.contains(to)) {
            arrival.accept(host);
          }
        });
  }

  void partition(Set<String> side) {
    cutOff = side;
  }

  void beginFaults() {
    faultsChanged++;
  }

  /** Runs the step after a while, unless faults have ended by then. */
  void whileFaulty(long micros, Runnable step) {
    int changes = faultsChanged;
    timeline.after(
        micros,
        () -> {
          if (changes == faultsChanged) {
            step.run();
          }
        });
  }

  void endFaults() {
    faultsChanged++;
    cutOff = Set.of();
    runUntil(() -> hosts.values().stream().noneMatch(SimulatedHost::isClosing), "replicas to stop");
  }
}
