package dev.curia.diskpaxos;

import java.io.IOException;

/**
 * Too few disks answered in time; the message names each one's fault. A write that fails this way
 * may still take effect, so settle it by calling again and never by a read.
 */
public final class NoMajorityException extends IOException {
  private static final long serialVersionUID = 1;

  NoMajorityException(String message) {
    super(message);
  }
}
