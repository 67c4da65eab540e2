package dev.curia.replication.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Version;

/** A machine's version and name as bytes. Most machines have no name, and spend no byte on one. */
public final class MachineVersions {
  private static final long NAMED = 1L << Integer.SIZE;

  private MachineVersions() {}

  public static void encode(Version version, Encoder out) {
    if (version.machineName().isEmpty()) {
      out.varint(version.machine());
    } else {
      out.varint(NAMED | version.machine()).string(version.machineName());
    }
  }

  public static Version decode(int curia, Decoder in) {
    long number = in.varint();
    return new Version(curia, (int) number, (number & NAMED) == 0 ? "" : in.string());
  }
}
