package dev.curia.replication.peers;

import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Platform;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Keeps trying this replica's witness, so that its loss is known before it is needed. */
public final class WitnessWatch {
  /** The id of a witness that has only just been asked for it. */
  public static final long UNCHECKED = -1;

  private static final long PROBE_MICROS = 3_000_000;
  private static final long RETRY_MICROS = 500_000;

  /** Clients wait for the first answer, which may put the witness in place, but only this long. */
  private static final long FIRST_ANSWER_MICROS = 1_000_000;

  private final Context context;
  private final Platform.@Nullable Witness witness;
  private long storeId;
  private boolean probing;
  private long probedMicros;
  private long nextProbeMicros;
  private boolean isReportedLost;

  public WitnessWatch(Context context) {
    this.context = context;
    this.witness = context.platform().witness();
    this.storeId = witness == null ? 0 : UNCHECKED;
  }

  public boolean isConfigured() {
    return witness != null;
  }

  /** The id of the witness while it works, and otherwise 0 or UNCHECKED. */
  public long storeId() {
    return storeId;
  }

  public void tick() {
    long now = context.nowMicros();
    if (probing) {
      if (now - probedMicros > (storeId == UNCHECKED ? FIRST_ANSWER_MICROS : PROBE_MICROS)) {
        storeId = 0;
      }
    } else if (witness != null && now >= nextProbeMicros) {
      probing = true;
      probedMicros = now;
      witness.probe(this::probed);
    }
  }

  private void probed(long id) {
    probing = false;
    storeId = id;
    boolean isLost = id == Platform.Witness.SILENT;
    nextProbeMicros = context.nowMicros() + (isLost ? RETRY_MICROS : PROBE_MICROS);
    if (isLost && !isReportedLost) {
      context.report(
          Event.WITNESS_LOST, "the witness does not answer, so this replica cannot go on alone");
    } else if (!isLost && isReportedLost) {
      context.report(Event.WITNESS_BACK, "the witness answers again");
    }
    isReportedLost = isLost;
  }

  /** Offers a value to the register of this name and epoch, in the store with this id. */
  public void agree(long store, long name, long epoch, long value, LongConsumer answer) {
    Objects.requireNonNull(witness)
        .agree(
            store,
            name,
            epoch,
            value,
            agreed -> {
              if (agreed == Platform.Witness.SILENT) {
                nextProbeMicros = 0;
              }
              answer.accept(agreed);
            });
  }
}
