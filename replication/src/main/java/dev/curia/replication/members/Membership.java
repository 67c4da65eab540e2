package dev.curia.replication.members;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.peers.WitnessWatch;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.requests.Proposals;
import dev.curia.replication.server.Completion;
import dev.curia.replication.wire.PeerMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Proposes changes of members: those that people ask for, and those that heal the cluster. */
public final class Membership {
  /** A follower that trails by no more than this, and a few round trips, is current. */
  private static final long CURRENT_MICROS = 500_000;

  private static final long JOIN_MICROS = 50_000;

  private final Context context;
  private final Lifecycle lifecycle;
  private final Peers peers;
  private final Outbox outbox;
  private final WitnessWatch witness;
  private final Proposals<?> proposals;
  private final Answers answers;
  private final Arbiter arbiter;

  private boolean isReconfiguring;
  private long nextJoinMicros;
  private int joins;
  private boolean dismissed;

  public Membership(
      Context context,
      Lifecycle lifecycle,
      Peers peers,
      Outbox outbox,
      WitnessWatch witness,
      Proposals<?> proposals,
      Arbiter arbiter,
      Answers answers) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.peers = peers;
    this.outbox = outbox;
    this.witness = witness;
    this.proposals = proposals;
    this.arbiter = arbiter;
    this.answers = answers;
  }

  /** Invites a new replica, or moves a known one. */
  public void add(EpochRun run, String name, String address, Completion<Boolean> completion) {
    Member known = run.epoch.named(name);
    Epoch next =
        run.epoch.next(name, new Member(name, known == null ? 0 : known.identity(), address));
    if (next.names().size() > Ids.MAX_REPLICAS) {
      answers.fail(
          completion,
          new IllegalArgumentException("a cluster has at most " + Ids.MAX_REPLICAS + " members"));
      return;
    }
    for (Member member : known == null ? run.epoch.members() : List.<Member>of()) {
      List<String> listed = listedBy(member.name());
      if (listed != null && !listed.equals(run.epoch.names()) && !isMajorityOf(next, listed)) {
        // Were it wiped, it could found a second cluster with the few that it knows.
        answers.fail(
            completion,
            new IllegalStateException(
                "%s was started with the members %s; restart it with the current list, %s, first"
                    .formatted(member.name(), listed, run.epoch.names())));
        return;
      }
    }
    close(run, next, completion);
  }

  private static boolean isMajorityOf(Epoch epoch, List<String> names) {
    return 2 * names.stream().filter(epoch.names()::contains).count() > epoch.names().size();
  }

  /** The names that a replica was started with, if it has said. */
  public @Nullable List<String> listedBy(String name) {
    if (name.equals(context.name())) {
      return context.listed();
    }
    Peer peer = peers.named(name);
    return peer == null || peer.info == null ? null : peer.info.listed();
  }

  public void remove(EpochRun run, String name, Completion<Boolean> completion) {
    Member member = run.epoch.named(name);
    if (member == null) {
      answers.fail(
          completion,
          new IllegalArgumentException(
              "there is no member '" + name + "'; the members are " + run.epoch.names()));
      return;
    }
    Epoch next = run.epoch.next(name, null);
    if (next.members().isEmpty()) {
      answers.fail(completion, new IllegalStateException(name + " is the last voting member"));
      return;
    }
    List<String> absent = run.absentAmong(next.members());
    if (2 * absent.size() >= next.members().size()) {
      answers.fail(
          completion,
          new IllegalStateException(
              "removing %s would leave no live majority, since %s cannot vote now"
                  .formatted(name, String.join(" and ", absent))));
      return;
    }
    next = next.retiring(member.identity());
    Peer follower = peers.named(name);
    close(run, follower == null ? next : next.retiring(follower.identity), completion);
  }

  /** Gives a current follower a vote, in place of any earlier identity under its name. */
  public void onJoin(Peer peer, PeerMessage.Join join) {
    EpochRun run = lifecycle.run();
    Member member = run == null ? null : run.epoch.named(peer.name);
    if (run != null
        && member != null
        && join.epoch() == run.number()
        && member.identity() != peer.identity
        && run.epoch.welcomes(peer.name, peer.identity)
        && peer.isReachable()
        && peer.supports().covers(run.epoch.version())
        && (peer.info != null && peer.info.witness() != WitnessWatch.UNCHECKED)) {
      Member voter = new Member(peer.name, peer.identity, member.address());
      reconfigure(run, run.epoch.next(peer.name, voter).retiring(member.identity()));
    }
  }

  public void tick() {
    EpochRun run = lifecycle.run();
    if (run == null) {
      return;
    }
    if (!run.epoch.welcomes(context.name(), context.identity())) {
      if (run.isEstablished()) {
        dismiss(run.epoch.named(context.name()) != null);
      }
    } else if (!run.quorums.voting()) {
      askToJoin(run);
    } else if (arbiter.wantsRenewal(run) || (run.quorums.self() == 0 && isOutdated(run))) {
      Member self = run.epoch.members().get(run.quorums.self());
      reconfigure(run, run.epoch.next(self.name(), self).at(versionFor(run.epoch)));
    }
  }

  private boolean isOutdated(EpochRun run) {
    return versionIsRising(run) || nextWitness(run.epoch, run.epoch) != run.epoch.witness();
  }

  public boolean versionIsRising(EpochRun run) {
    return !versionFor(run.epoch).equals(run.epoch.version());
  }

  /**
   * An invited replica counts too, or it could never come in. One that is away may be any release.
   */
  private Version versionFor(Epoch epoch) {
    Version common = context.supported();
    if (common.equals(epoch.version())) {
      return common;
    }
    for (String name : epoch.names()) {
      if (!name.equals(context.name())) {
        Peer peer = peers.named(name);
        common =
            common.common(peer != null && peer.isReachable() ? peer.supports() : Version.UNKNOWN);
      }
    }
    return common.covers(epoch.version()) ? common : epoch.version();
  }

  /** A pair keeps a witness that has failed, until both have another or both have none. */
  private long nextWitness(Epoch now, Epoch next) {
    long common = witnessFor(next);
    if (common > 0 || now.witness() == 0 || next.members().size() != 2) {
      return Math.max(0, common);
    }
    return next.members().stream().anyMatch(this::mayHaveWitness) ? now.witness() : 0;
  }

  private boolean mayHaveWitness(Member member) {
    if (member.identity() == context.identity()) {
      return witness.isConfigured();
    }
    Peer peer = peers.of(member);
    return peer == null || peer.info == null || peer.info.hasWitness();
  }

  /** Why the pair's witness would not let each replica go on alone, or empty. */
  public String witnessTrouble(Epoch epoch) {
    if (epoch.members().size() != 2 || (epoch.witness() == 0 && !witness.isConfigured())) {
      return "";
    }
    List<String> without =
        epoch.members().stream()
            .filter(member ->
                witnessOf(member) == 0
                    || (epoch.witness() != 0
                        && witnessOf(member) > 0
                        && witnessOf(member) != epoch.witness()))
            .map(Member::name)
            .toList();
    if (!without.isEmpty()) {
      return String.join(" and ", without) + " cannot use the witness";
    }
    return epoch.witness() == 0 ? "the replicas have no common witness" : "";
  }

  /** Whether a witness is about to be put in place, so that clients should wait for it. */
  public boolean awaitsWitness(EpochRun run) {
    return run.epoch.witness() == 0 && witnessFor(run.epoch) != 0;
  }

  /**
   * The store that works for both voters, 0 if there is none, or UNCHECKED if it is too soon to
   * say.
   */
  private long witnessFor(Epoch epoch) {
    if (witness.storeId() == 0 || epoch.members().size() != 2) {
      return 0;
    }
    long first = witnessOf(epoch.members().get(0));
    long second = witnessOf(epoch.members().get(1));
    if (first == 0 || second == 0) {
      return 0;
    }
    return first == second || Math.min(first, second) == WitnessWatch.UNCHECKED
        ? Math.min(first, second)
        : 0;
  }

  private long witnessOf(Member member) {
    if (member.identity() == context.identity()) {
      return witness.storeId();
    }
    Peer peer = peers.of(member);
    return peer == null || peer.info == null ? WitnessWatch.UNCHECKED : peer.info.witness();
  }

  private void askToJoin(EpochRun run) {
    long now = context.nowMicros();
    if (now >= nextJoinMicros
        && run.hasHeardProgress
        && run.isDurable()
        && lifecycle.isRunning()
        && run.trailsByAtMost(CURRENT_MICROS + 8 * longestTripMicros())) {
      Member voter = run.epoch.members().get(joins++ % run.quorums.size());
      Peer peer = peers.of(voter);
      if (peer != null && peer.isReachable()) {
        outbox.send(peer.name, new PeerMessage.Join(run.number()));
        nextJoinMicros = now + JOIN_MICROS + 4 * peer.roundTripMicros();
      }
    }
  }

  private long longestTripMicros() {
    return peers.all().stream()
        .filter(Peer::isReachable)
        .mapToLong(Peer::roundTripMicros)
        .max()
        .orElse(0);
  }

  private void reconfigure(EpochRun run, Epoch next) {
    if (!isReconfiguring && canClose(run, next) && run.hasQuorum() && lifecycle.isRunning()) {
      isReconfiguring = true;
      close(
          run,
          next,
          Answers.completion(ran -> isReconfiguring = false, failure -> isReconfiguring = false));
    }
  }

  /** Release 0.1.0 waits at a CLOSE for its witness, and serves nothing meanwhile. */
  private boolean canClose(EpochRun run, Epoch next) {
    return next.version().curia() > 1
        || run.epoch.witness() == 0
        || witness.storeId() == run.epoch.witness();
  }

  private void close(EpochRun run, Epoch next, Completion<Boolean> completion) {
    if (run.isStopped() || !canClose(run, next)) {
      String why =
          run.isStopped()
              ? "another change of members came first; try again"
              : "the members cannot change without their witness until both are upgraded";
      answers.fail(completion, new UnavailableException(why));
    } else {
      Epoch witnessed = next.witnessedBy(nextWitness(run.epoch, next));
      proposals.submitBarrier(Batch.close(witnessed), completion);
    }
  }

  /** Stops this replica, which the cluster has left behind for good. */
  public void dismiss(boolean replaced) {
    if (!dismissed) {
      dismissed = true;
      context.report(
          Event.DISMISSED,
          replaced
              ? "another directory now serves as '%s'; to take its place, start from an empty one"
                  .formatted(context.name())
              : "'%s' was removed from the cluster; to bring it back, add it again and empty its directory"
                  .formatted(context.name()));
    }
  }
}
