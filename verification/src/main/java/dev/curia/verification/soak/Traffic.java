package dev.curia.verification.soak;

import dev.curia.verification.cluster.Server;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** What a soak sends through one API. */
interface Traffic {
  int KEYS = 50_000;
  int WRITES_PER_BURST = 500;
  int TRANSACTIONS_PER_STRIKE = 500;
  String VALUE = "v".repeat(256);

  /**
   * Runs transactions while {@code strike} brings faults, until that says to stop. It checks them,
   * clears up, and gives their number.
   */
  long round(BooleanSupplier strike) throws IOException;

  /** Overwrites the keys from this number on, and gives how many writes were acknowledged. */
  long burst(Server server, long first);
}
