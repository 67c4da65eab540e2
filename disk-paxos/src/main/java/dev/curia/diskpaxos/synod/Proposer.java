package dev.curia.diskpaxos.synod;

import java.util.UUID;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One linearizable call on a register: it runs ballots until its change is decided, or until the
 * change declines a value that was current during the call. Times here only affect progress.
 */
public final class Proposer {
  private static final long MIN_PAUSE_UNIT_NANOS = 500_000;
  private static final long MAX_PAUSE_NANOS = 1_000_000_000;
  private static final int MAX_DOUBLINGS = 6;
  private static final int MAX_URGENT_DOUBLINGS = 3;

  /** After this many setbacks a call stops giving way, or a busy writer could starve it. */
  private static final int PATIENCE = 3;

  /** To be sent to every disk at {@code notBeforeNanos}: a read, or a block to merge. */
  public record Request(int serial, @Nullable Block merge, long notBeforeNanos) {}

  /**
   * The end of a call.
   *
   * @param changed whether {@code value} is what the change last asked for
   * @param announce whether to merge {@code Block.after(value)}, so that readers need not write
   */
  public record Outcome(Value value, boolean changed, boolean announce) {}

  private final Change change;
  private final boolean urgent;
  private final RandomGenerator random;
  private Synod synod = Synod.START;
  private Request request;
  private @Nullable Outcome outcome;
  private long askedVersion;
  private @Nullable Value wanted;
  private Block lastObstacle = Block.NONE;
  private int setbacks;

  public Proposer(Change change, boolean urgent, RandomGenerator random, long nowNanos) {
    this.change = change;
    this.urgent = urgent;
    this.random = random;
    this.request = new Request(0, null, nowNanos);
  }

  public Synod synod() {
    return synod;
  }

  public Request request() {
    return request;
  }

  public @Nullable Outcome outcome() {
    return outcome;
  }

  public void receive(Request answered, long disk, Block join, long nowNanos) {
    if (outcome != null || answered.serial() != request.serial()) {
      return;
    }
    Synod before = synod;
    synod = synod.receive(disk, join);
    if (before.phase() == 0) {
      if (synod.hasReadMajority()) {
        afterRead(nowNanos);
      }
    } else if (synod.phase() == 0) {
      afterDefeat(before.dblock(), nowNanos);
    } else if (synod.phase() == 3) {
      afterDecision(synod.dblock().base(), synod.dblock().inp(), nowNanos);
    } else if (synod.phase() != before.phase()) {
      send(synod.dblock(), nowNanos);
    }
  }

  private void afterRead(long nowNanos) {
    Block seen = synod.seen();
    Value input = wantedAfter(seen.base());
    if (input == null && seen.bal().isNone()) {
      outcome = new Outcome(seen.base(), false, false);
    } else if (!seen.mbal().isNone() && !seen.equals(lastObstacle) && givesWay(input)) {
      lastObstacle = seen;
      backOff(nowNanos);
    } else {
      // An accepted value may or may not be decided, and only a ballot can tell.
      startBallot(input == null ? seen.inp() : input, nowNanos);
    }
  }

  private boolean givesWay(@Nullable Value input) {
    return input == null || setbacks < PATIENCE;
  }

  private void afterDefeat(Block own, long nowNanos) {
    Block seen = synod.seen();
    Value input = wantedAfter(seen.base());
    if (input != null && !givesWay(input) && seen.instance() > own.instance()) {
      // Reading first would leave this call one step behind a busy writer every time.
      setbacks++;
      startBallot(input, nowNanos);
    } else {
      backOff(nowNanos);
    }
  }

  private void afterDecision(Value base, Value decision, long nowNanos) {
    boolean ours = decision.equals(wanted);
    Value input = ours ? null : wantedAfter(decision);
    // A swap may be long past: the new majority could have gone on without any disk of the old.
    boolean current = ours || decision.disks().equals(base.disks());
    if (input == null && current) {
      outcome = new Outcome(decision, ours, true);
      return;
    }
    synod = Synod.knowing(Block.after(decision));
    if (input == null) {
      send(null, nowNanos);
    } else {
      startBallot(input, nowNanos);
    }
  }

  private @Nullable Value wantedAfter(Value base) {
    if (base.version() != askedVersion) {
      askedVersion = base.version();
      wanted = change.after(base);
    }
    return wanted;
  }

  private void startBallot(Value input, long nowNanos) {
    synod = synod.startBallot(input, 1 + setbacks, new UUID(random.nextLong(), random.nextLong()));
    send(synod.dblock(), nowNanos);
  }

  /** Pauses in units of the last round trip, which suits a local disk and S3 alike. */
  private void backOff(long nowNanos) {
    setbacks++;
    long unit = Math.max(MIN_PAUSE_UNIT_NANOS, nowNanos - request.notBeforeNanos());
    int doublings = Math.min(1 + setbacks, urgent ? MAX_URGENT_DOUBLINGS : MAX_DOUBLINGS);
    long limit = Math.min(MAX_PAUSE_NANOS, unit << doublings);
    synod = Synod.knowing(synod.seen());
    send(null, nowNanos + random.nextLong(limit / 4, limit));
  }

  private void send(@Nullable Block merge, long notBeforeNanos) {
    request = new Request(request.serial() + 1, merge, notBeforeNanos);
  }
}
