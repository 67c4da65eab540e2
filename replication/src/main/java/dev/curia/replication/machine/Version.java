package dev.curia.replication.machine;

/**
 * What a cluster uses, or what one replica supports. A cluster's version rises by itself once every
 * member supports a later one, and never falls.
 *
 * @param curia the version of Curia's own formats and rules; release 0.1.0 has 1
 * @param machine the version of the {@link StateMachine}
 * @param machineName its {@link StateMachine#name}
 */
public record Version(int curia, int machine, String machineName) {
  /** The version of a replica that has not been heard, or of a cluster that has not formed. */
  public static final Version UNKNOWN = new Version(0, 0);

  /** Where every version starts. */
  public static final Version FIRST = new Version(1, 1);

  /** The version of a machine that has no name. */
  public Version(int curia, int machine) {
    this(curia, machine, "");
  }

  /** Whether a replica that supports this version can take part at the other. */
  public boolean covers(Version other) {
    return curia >= other.curia
        && machine >= other.machine
        && machineName.equals(other.machineName);
  }

  /** The latest version that both cover. */
  public Version common(Version other) {
    return new Version(Math.min(curia, other.curia), Math.min(machine, other.machine), machineName);
  }
}
