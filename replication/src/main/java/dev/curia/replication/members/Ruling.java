package dev.curia.replication.members;

/** How the witness's register says that an epoch of two replicas ends. */
sealed interface Ruling {
  /** The register's value, which is never {@code Platform.Witness.SILENT}. */
  long encode();

  static Ruling decode(long value) {
    return value < 0 ? new Takeover((int) (-1 - value)) : new Closed(value - 1);
  }

  /** The voter of this number goes on alone. */
  record Takeover(int replica) implements Ruling {
    @Override
    public long encode() {
      return -1L - replica;
    }
  }

  /** The epoch ends at the CLOSE with this id. */
  record Closed(long id) implements Ruling {
    @Override
    public long encode() {
      return id + 1;
    }
  }
}
