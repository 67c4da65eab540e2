package dev.curia.verification.simulator;

import org.jspecify.annotations.Nullable;

/** What outlives a replica's processes: its name, disk and wall clock. */
final class Machine {
  final int index;
  final String name;
  SimulatedVolume volume;
  long clockErrorMicros;

  /** The process that runs here, if any. */
  @Nullable Life life;

  /** Whether it is meant to run, and so is restarted after a crash. */
  boolean inService;

  Machine(int index, Dice dice) {
    this.index = index;
    this.name = String.valueOf((char) ('a' + index));
    this.volume = new SimulatedVolume(name, dice);
  }

  @Override
  public String toString() {
    return name;
  }
}
