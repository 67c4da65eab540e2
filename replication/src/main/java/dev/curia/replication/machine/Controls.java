package dev.curia.replication.machine;

/** What a machine with a {@link LiveCodec} needs, to keep its own accounts of memory and time. */
public interface Controls {
  /** The memory that the command may take, as of its start. */
  Room room();

  /** Lets the replica show its peers that it lives. Call it about every millisecond of work. */
  void pulse();

  /**
   * Notes bytes that were stored, whatever was freed meanwhile. A checkpoint in progress still
   * holds what was freed, so the replica paces commands by this.
   */
  void noteStored(long bytes);

  /** Notes that a request was refused because the data is at its limit, for the log and alerts. */
  void noteRefusal();

  /** Makes the puts, removes and clears so far final, even if the command then fails. */
  void keepChanges();

  /** Takes back the puts, removes and clears that are not final. */
  void undoChanges();
}
