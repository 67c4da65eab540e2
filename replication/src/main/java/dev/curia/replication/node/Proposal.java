package dev.curia.replication.node;

import dev.curia.replication.caesar.Footprint;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Decoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of this replica's own batches, from its sealing until it has run or failed. */
final class Proposal<R> {
  /** What a request costs in memory beyond its bytes. */
  static final int REQUEST_BYTES = 128;

  final byte[] bytes;
  final Footprint footprint;
  final long sinceMicros;

  /** One for each item. */
  final List<Completion<R>> completions;

  /** Hears the end of a barrier or a CLOSE, which have no items to answer. */
  final @Nullable Completion<Boolean> ending;

  boolean decided;

  /** Whether its callers have been told that the outcome is unknown. */
  boolean givenUp;

  Proposal(
      byte[] bytes,
      Footprint footprint,
      long sinceMicros,
      List<Completion<R>> completions,
      @Nullable Completion<Boolean> ending) {
    this.bytes = bytes;
    this.footprint = footprint;
    this.sinceMicros = sinceMicros;
    this.completions = completions;
    this.ending = ending;
  }

  long weight() {
    return bytes.length + REQUEST_BYTES * (completions.size() + 1L);
  }

  boolean isClose() {
    return Batch.isClose(new Decoder(bytes));
  }
}
