package dev.curia.verification.simulator;

import dev.curia.testkit.world.Dice;
import dev.curia.testkit.world.SimulatedVolume;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** What outlives a replica's processes: its name, disk and wall clock. */
final class Machine {
  final int index;
  final String name;
  SimulatedVolume volume;
  long clockErrorMicros;

  /** Which program its next process runs. */
  Release release = Release.CURRENT;

  /** The members that it is started with, if they are not the present ones. */
  @Nullable SortedMap<String, String> staleList;

  /** Whether its files or state were tampered with, so that it has reason to ask for a rebuild. */
  boolean tampered;

  /** How often it has lost data that was synced. */
  int losses;

  /** Whether its last process finished a clean stop. */
  boolean stoppedCleanly;

  /** The process that runs here, if any. */
  @Nullable Incarnation incarnation;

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
