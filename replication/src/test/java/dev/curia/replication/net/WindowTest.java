package dev.curia.replication.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The window on a modelled link, whose buffer has no limit. */
class WindowTest {
  private final Window window = new Window();
  private final Queue<Long> receipts = new ArrayDeque<>();
  private long now;
  private long freeMicros;

  /** The share of the link's speed that the pieces got, and the last one's wait in the buffer. */
  private record Outcome(double share, long waitMicros) {}

  private Outcome carry(int pieces, int megabits, int roundTripMillis) {
    long pieceMicros = 8L * Wire.PIECE_BYTES / megabits;
    long began = Math.max(now, freeMicros);
    for (int i = 0; i < pieces; i++) {
      while (!window.isOpen()) {
        now = Math.max(now, receipts.remove());
        window.received(1, now);
      }
      window.sent(now);
      freeMicros = Math.max(now, freeMicros) + pieceMicros;
      receipts.add(freeMicros + roundTripMillis * 1000L);
    }
    return new Outcome((double) pieces * pieceMicros / (freeMicros - began), freeMicros - now);
  }

  @ParameterizedTest
  @CsvSource({"50, 1", "50, 60", "1000, 1", "1000, 200", "5000, 60"})
  void itFillsTheLinkButNotItsBuffer(int megabits, int roundTripMillis) {
    carry(4000, megabits, roundTripMillis);
    Outcome outcome = carry(4000, megabits, roundTripMillis);

    assertThat(outcome.share).isGreaterThan(0.99);
    assertThat(outcome.waitMicros).isLessThan(roundTripMillis * 1000L + 90_000);
  }

  @Test
  void itShrinksWhenTheLinkSlowsDown() {
    carry(4000, 1000, 1);

    assertThat(carry(1000, 50, 1).waitMicros).isLessThan(90_000);
  }
}
