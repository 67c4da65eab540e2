package dev.curia.verification.simulator;

import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Settings;

/** What a machine may run, oldest first. The first speaks and stores only version 1. */
enum Release {
  FIRST(new Version(1, 1)),
  CURRENT(new Version(Settings.NEWEST, 1)),
  NEXT_MACHINE(new Version(Settings.NEWEST, 2));

  @SuppressWarnings("ImmutableEnumChecker") // A record of two numbers.
  final Version version;

  Release(Version version) {
    this.version = version;
  }
}
