package dev.curia.replication.log;

import java.io.IOException;

/** Data that was once synced is missing or changed, so this replica may have forgotten a vote. */
public final class DamageException extends IOException {
  private static final long serialVersionUID = 1;

  /** Damage in a file, at an offset. */
  public DamageException(String path, long offset, String what) {
    super(path + " is damaged at offset " + offset + ": " + what);
  }
}
