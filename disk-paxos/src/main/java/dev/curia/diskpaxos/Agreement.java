package dev.curia.diskpaxos;

import dev.curia.diskpaxos.table.AgreementTable;

/** The value that was agreed for one epoch of a name. */
public final class Agreement {
  private final AgreementTable.Entry entry;

  Agreement(AgreementTable.Entry entry) {
    this.entry = entry;
  }

  /** Returns the latest epoch that the name has reached. */
  public long epoch() {
    return entry.epoch();
  }

  /** Returns a copy of that epoch's value. */
  public byte[] value() {
    return entry.value().toArray();
  }

  @Override
  public String toString() {
    return "epoch " + epoch() + ": " + entry.value();
  }
}
