package dev.curia.replication.net;

import dev.curia.replication.machine.MalformedException;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Limits the pieces that await a receipt to what the link carries in two round trips and 50 ms.
 *
 * <p>Nothing can pass what the kernel or a proxy has taken, which may be megabytes. A small socket
 * buffer would limit that too, but would throttle a link that is long and fast.
 */
final class Window {
  static final int MIN_PIECES = 8;
  static final int MAX_PIECES = 2048;

  private static final long SLACK_MICROS = 50_000;

  /** A piece on its way; {@code depth} counts it and those that were then ahead of it. */
  private record Piece(long sentMicros, int depth) {}

  private final Queue<Piece> inFlight = new ArrayDeque<>();
  private int limit = MIN_PIECES;
  private long roundTripMicros;

  boolean isOpen() {
    return inFlight.size() < limit;
  }

  void sent(long now) {
    inFlight.add(new Piece(now, inFlight.size() + 1));
  }

  void received(int pieces, long now) {
    if (pieces > inFlight.size()) {
      throw new MalformedException("it has a receipt for pieces that were never sent");
    }
    for (int i = 0; i < pieces; i++) {
      Piece piece = inFlight.remove();
      adapt(piece.depth, Math.max(1, now - piece.sentMicros));
    }
  }

  private void adapt(int depth, long tookMicros) {
    // A piece that had the link to itself shows the round trip, even one that has grown.
    roundTripMicros = depth == 1 ? tookMicros : Math.min(roundTripMicros, tookMicros);
    long allowedMicros = 2 * roundTripMicros + SLACK_MICROS;
    long fitting = depth * allowedMicros / tookMicros;
    // A shaper lets short bursts through at once, so speed is believed only for twice the depth.
    long next =
        tookMicros > allowedMicros ? fitting : Math.max(limit, Math.min(fitting, 2L * depth));
    limit = (int) Math.max(MIN_PIECES, Math.min(MAX_PIECES, next));
  }
}
