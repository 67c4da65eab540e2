package dev.curia.replication.requests;

import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Stamp;
import dev.curia.replication.server.Completion;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of this replica's own batches, from its sealing until it has run or failed. */
public final class Proposal<R> {
  /** What a request costs in memory beyond its bytes. */
  static final int REQUEST_BYTES = 128;

  /** Commands follow room for their stamp, which is made anew each time that they are proposed. */
  final byte[] bytes;

  /** The version of the machine that it needs. */
  final int version;

  final Footprint footprint;
  final long sinceMicros;

  /** One for each item. */
  final List<Completion<R>> completions;

  /** Hears the end of a batch that has no items to answer, such as a barrier or a CLOSE. */
  public final @Nullable Completion<Boolean> ending;

  /** The items that were submitted together with others. */
  final BitSet grouped = new BitSet(0);

  /** What it holds of the {@link Share}, while it is proposed. */
  int parts;

  /** The lowest timestamp that it may have. */
  long earliest;

  private boolean wasProposed;
  boolean decided;

  /** Whether its callers have been told that the outcome is unknown. */
  boolean givenUp;

  Proposal(
      byte[] bytes,
      int version,
      Footprint footprint,
      long sinceMicros,
      List<Completion<R>> completions,
      @Nullable Completion<Boolean> ending) {
    this.bytes = bytes;
    this.version = version;
    this.footprint = footprint;
    this.sinceMicros = sinceMicros;
    this.completions = completions;
    this.ending = ending;
  }

  /** The batch to propose now. An earlier one may still be read, so its bytes are left alone. */
  Batch batchFor(Epoch epoch, Stamp stamp) {
    if (ending != null) {
      return new Batch(bytes, 0, bytes.length);
    } else if (epoch.version().curia() == 1) {
      return new Batch(bytes, Stamp.BYTES, bytes.length - Stamp.BYTES);
    }
    byte[] stamped = wasProposed ? bytes.clone() : bytes;
    wasProposed = true;
    stamp.writeTo(stamped);
    return new Batch(stamped, 0, stamped.length);
  }

  boolean hasGroups() {
    return !grouped.isEmpty();
  }

  long weight() {
    return bytes.length + REQUEST_BYTES * (completions.size() + 1L);
  }

  boolean isClose() {
    return ending != null && Batch.isClose(new Decoder(bytes));
  }
}
