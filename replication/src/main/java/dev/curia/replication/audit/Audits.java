package dev.curia.replication.audit;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.image.ImageDigest;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.requests.Proposals;
import dev.curia.replication.server.Completion;
import dev.curia.replication.wire.PeerMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Compares the replicas' states. An audit is a barrier at which each starts a digest of its state,
 * and tells the others the result in its {@code PeerInfo}. Each draws its own conclusion.
 */
public final class Audits {
  /** The loop rests this many times as long as each slice took, so that clients hardly notice. */
  private static final int REST_PER_SLICE = 7;

  /** Audits are this many times further apart than the work that one takes. */
  private static final int REST_PER_AUDIT = 100;

  /** That work also falls on writes, where it is not timed, so the size counts as well. */
  private static final int BYTES_PER_MICRO = 4;

  private static final long PATIENCE_MICROS = 5_000_000;

  private final Context context;
  private final Applier<?, ?, ?> applier;
  private final Proposals<?> proposals;
  private final Peers peers;
  private final Answers answers;

  /** Each peer's last word, which outlives the identity of one that is rebuilt because of it. */
  private final Map<String, Report> reports = new TreeMap<>();

  private final List<Completion<Verification>> unasked = new ArrayList<>();
  private final List<Completion<Verification>> waiting = new ArrayList<>();
  private @Nullable Scan scan;
  private @Nullable Round round;
  private PeerMessage.Digest latest = PeerMessage.Digest.NONE;
  private long nextAuditMicros;
  private boolean barrierIsOut;
  private boolean diverged;
  private boolean outvoted;

  /** Whether this replica was rebuilt for differing, and has not agreed with the others since. */
  private boolean wasRebuiltInVain;

  /** Who differed from the majority at the audit before the latest. */
  private List<String> outvotedBefore = List.of();

  private record Report(long identity, PeerMessage.Digest digest) {}

  private static final class Scan {
    final Epoch epoch;
    final long id;
    final ImageDigest digest;
    final long startMicros;
    long spentMicros;
    long nextSliceMicros;

    Scan(Epoch epoch, long id, ImageDigest digest, long startMicros) {
      this.epoch = epoch;
      this.id = id;
      this.digest = digest;
      this.startMicros = startMicros;
    }
  }

  /** The latest audit that this replica has finished, and what has been made of it so far. */
  private static final class Round {
    final AuditTally tally;
    final long patienceEndMicros;
    boolean hasNews = true;
    @Nullable Verification concluded;

    Round(AuditTally tally, long patienceEndMicros) {
      this.tally = tally;
      this.patienceEndMicros = patienceEndMicros;
    }
  }

  public Audits(
      Context context,
      Applier<?, ?, ?> applier,
      Proposals<?> proposals,
      Peers peers,
      Answers answers) {
    this.context = context;
    this.applier = applier;
    this.proposals = proposals;
    this.peers = peers;
    this.answers = answers;
    // A restart forgets what was found, so the first audit comes early.
    this.nextAuditMicros = context.nowMicros() + context.limits().auditMicros() / 4;
  }

  /** Answers with the result of an audit that begins after this call. */
  public void verify(Completion<Verification> completion) {
    unasked.add(completion);
  }

  /** Call it when an audit's barrier runs. It takes the place of any that is in progress. */
  public void begin(Epoch epoch, long id) {
    endScan();
    scan =
        new Scan(epoch, id, new ImageDigest(applier.image(), applier.quota), context.nowMicros());
  }

  /** The state was replaced, so nothing that was found about the old one holds. */
  public void reset() {
    endScan();
    round = null;
    latest = PeerMessage.Digest.NONE;
    unasked.addAll(waiting);
    waiting.clear();
  }

  private void endScan() {
    if (scan != null) {
      scan.digest.copy.cancel();
      scan = null;
    }
  }

  /** Whether batches must wait for the digest, which then does not rest. */
  public boolean holdsBack() {
    return scan != null && scan.digest.copy.holdsBack();
  }

  public long nextWakeMicros() {
    return scan == null ? Long.MAX_VALUE : holdsBack() ? 0 : scan.nextSliceMicros;
  }

  /** Digests a slice if one is due. */
  public void advance() {
    Scan current = scan;
    long before = context.nowMicros();
    if (current == null || before < nextWakeMicros()) {
      return;
    }
    boolean more = current.digest.advance();
    long now = context.nowMicros();
    current.spentMicros += now - before;
    current.nextSliceMicros = now + REST_PER_SLICE * (now - before);
    if (!more) {
      finish(current, now);
    }
  }

  private void finish(Scan done, long now) {
    scan = null;
    if (done.digest.copy.failure() != null) {
      context.warn("an audit left out a value: " + done.digest.copy.failure());
    }
    latest = new PeerMessage.Digest(done.epoch.number(), done.id, done.digest.sum());
    outvotedBefore = round == null ? List.of() : round.tally.result().outvoted();
    round =
        new Round(new AuditTally(done.epoch), now + PATIENCE_MICROS + 4 * (now - done.startMicros));
    round.tally.add(context.name(), context.identity(), latest.sum());
    reports.forEach(this::count);
    long rest =
        Math.max(REST_PER_AUDIT * done.spentMicros, done.digest.copy.work() / BYTES_PER_MICRO);
    nextAuditMicros = now + Math.max(context.limits().auditMicros(), rest);
  }

  /** What to tell the peers. */
  public PeerMessage.Digest latest() {
    return latest;
  }

  public void heard(Peer peer, PeerMessage.Digest digest) {
    Report report = new Report(peer.identity, digest);
    if (digest.epoch() >= 0 && !report.equals(reports.put(peer.name, report))) {
      count(peer.name, report);
    }
  }

  private void count(String name, Report report) {
    if (round != null && report.digest().isOfSameAudit(latest)) {
      round.tally.add(name, report.identity(), report.digest().sum());
      round.hasNews = true;
    }
  }

  public void tick(EpochRun run) {
    if (round != null && (round.hasNews || round.concluded == null)) {
      judge(round);
    }
    if (run.epoch.version().curia() == 1) {
      fail("replicas can be compared only once all of them run a release after 0.1.0");
    } else if (scan == null
        && waiting.isEmpty()
        && !barrierIsOut
        && (!unasked.isEmpty() || isDue(run))) {
      propose();
    }
  }

  /** Replicas take turns by number, so that one barrier does. */
  private boolean isDue(EpochRun run) {
    long turnMicros = run.quorums.self() * (context.limits().auditMicros() / 16);
    return run.quorums.size() > 1
        && context.nowMicros() >= nextAuditMicros + turnMicros
        && run.hasQuorum();
  }

  private void propose() {
    List<Completion<Verification>> askers = List.copyOf(unasked);
    unasked.clear();
    barrierIsOut = true;
    proposals.submitBarrier(
        new byte[] {Batch.AUDIT},
        Answers.completion(
            ran -> {
              barrierIsOut = false;
              waiting.addAll(askers);
            },
            failure -> {
              barrierIsOut = false;
              askers.forEach(asker ->
                  answers.fail(
                      asker, new UnavailableException(String.valueOf(failure.getMessage()))));
            }));
  }

  private void judge(Round current) {
    Verification result = current.tally.result();
    boolean differs = result.outvoted().contains(context.name());
    outvoted = differs && !wasRebuiltInVain;
    boolean isComplete =
        differs
            || context.nowMicros() >= current.patienceEndMicros
            || result.unheard().stream()
                .map(peers::named)
                // A busy peer is often suspected for a moment, and its digest still comes.
                .noneMatch(peer -> peer != null && peer.isConnected());
    if (!isComplete) {
      return;
    }
    current.hasNews = false;
    if (!result.equals(current.concluded)) {
      current.concluded = result;
      conclude(result, current.tally.hasMajority());
    }
    if (scan == null) {
      List<Completion<Verification>> answered = List.copyOf(waiting);
      waiting.clear();
      answered.forEach(asker -> answers.succeed(asker, result));
    }
  }

  private void conclude(Verification result, boolean hasMajority) {
    List<String> minority = result.outvoted();
    boolean differs = minority.contains(context.name());
    if (!hasMajority) {
      if (!result.agree()) {
        reportUnsettled(
            "the states of %s differ, and no majority agrees; take a backup at each, and restore the right one for all"
                .formatted(names(result.digests().keySet())));
      }
    } else if (differs ? wasRebuiltInVain : !Collections.disjoint(minority, outvotedBefore)) {
      reportUnsettled(
          "the state of %s differs from the majority's again, so a rebuild does not help; the state machine or its codec is not deterministic"
              .formatted(names(minority)));
    } else if (!differs) {
      diverged = false;
      wasRebuiltInVain = false;
      if (result.agree()) {
        context.report(
            Event.VERIFIED, "the states of " + names(result.digests().keySet()) + " agree");
      } else {
        context.report(
            Event.DIVERGED,
            "the state of " + names(minority) + " differs from the majority's, and is rebuilt");
      }
    }
  }

  private void reportUnsettled(String text) {
    if (!diverged) {
      diverged = true;
      context.report(Event.DIVERGED, text);
    }
  }

  /**
   * Notes that this replica is new because the last one was outvoted. If it is outvoted at once
   * again, more rebuilds would only keep the cluster one failure from a stop.
   */
  public void followsRebuild() {
    wasRebuiltInVain = true;
  }

  private static String names(Collection<String> names) {
    return String.join(", ", names);
  }

  /** Whether replicas differ in a way that no rebuild is putting right. */
  public boolean hasDiverged() {
    return diverged;
  }

  /** Whether this replica must be rebuilt, since a majority agrees on another state. */
  public boolean isOutvoted() {
    return outvoted;
  }

  public void fail(String why) {
    unasked.addAll(waiting);
    unasked.forEach(asker -> answers.fail(asker, new UnavailableException(why)));
    unasked.clear();
    waiting.clear();
  }
}
