package dev.curia.diskpaxos;

import java.io.IOException;

/** The listed disks are not what the call needs, and waiting will not change that. */
public final class WrongStoreException extends IOException {
  private static final long serialVersionUID = 1;

  WrongStoreException(String message) {
    super(message);
  }
}
