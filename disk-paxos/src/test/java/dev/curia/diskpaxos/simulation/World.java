package dev.curia.diskpaxos.simulation;

import dev.curia.diskpaxos.layout.SeatRules;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** One run's time, chance and faults. */
final class World {
  static final long MILLIS = 1_000_000;

  /** Few seats and a short watch, so that races and recycling are common. */
  static final SeatRules RULES = new SeatRules(3, 2, 1, 1, 10 * MILLIS, 41 * MILLIS);

  /** The timing assumption, at its limit for these rules and clocks that are 1% off. */
  static final long MAX_WRITE_DELAY_NANOS = 30 * MILLIS;

  private record Event(long atNanos, long serial, Runnable action) {}

  final SplittableRandom random;
  final Set<Rarity> reached = EnumSet.noneOf(Rarity.class);
  private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(
          Comparator.comparingLong(Event::atNanos).thenComparingLong(Event::serial));
  private long nowNanos;
  private long serial;
  private boolean calm;

  World(long seed) {
    random = new SplittableRandom(seed);
    for (Fault fault : Fault.values()) {
      if (random.nextBoolean()) {
        faults.add(fault);
      }
    }
  }

  long nowNanos() {
    return nowNanos;
  }

  boolean has(Fault fault) {
    return faults.contains(fault);
  }

  /** Whether something goes wrong now, with these odds against. */
  boolean mishap(int oneIn) {
    return !calm && random.nextInt(oneIn) == 0;
  }

  boolean mishap(Fault fault, int oneIn) {
    return has(fault) && mishap(oneIn);
  }

  void calmDown() {
    calm = true;
  }

  /** Mostly a fast disk's, and now and then anything up to the limit. */
  long latency(long limitNanos) {
    if (mishap(150)) {
      return random.nextBoolean() ? limitNanos : random.nextLong(limitNanos);
    }
    return random.nextLong(1, mishap(8) ? MILLIS : MILLIS / 20);
  }

  void after(long delayNanos, Runnable action) {
    events.add(new Event(nowNanos + Math.max(0, delayNanos), serial++, action));
  }

  void runUntil(long endNanos, BooleanSupplier done) {
    while (!events.isEmpty() && events.peek().atNanos <= endNanos && !done.getAsBoolean()) {
      Event event = events.poll();
      nowNanos = event.atNanos;
      event.action.run();
    }
  }

  /** Differs between two runs unless they did the same. */
  long trace() {
    return serial * 31 + nowNanos + random.nextLong();
  }
}
