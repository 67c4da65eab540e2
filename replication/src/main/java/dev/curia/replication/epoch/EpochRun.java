package dev.curia.replication.epoch;

import dev.curia.replication.caesar.Caesar;
import dev.curia.replication.caesar.Conditions;
import dev.curia.replication.caesar.Effects;
import dev.curia.replication.caesar.Quorums;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.peers.ClusterClock;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.platform.Context;
import dev.curia.replication.store.Moment;
import dev.curia.replication.wire.PeerMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This replica's instance of the protocol for one epoch, joined to the log and the peers. */
public final class EpochRun implements Effects, Conditions {
  public final Epoch epoch;
  public final Quorums quorums;
  public final Caesar caesar;

  /** The peer that last said that only its checkpoint can help. */
  public @Nullable String offeredBy;

  /** The highest time that has run, above which a takeover starts the next epoch. */
  public long highestRun;

  /** Whether a voter has said how far the epoch has got. */
  public boolean hasHeardProgress;

  private final Context context;
  private final Journal journal;
  private final Outbox outbox;
  private final Peers peers;
  private final ClusterClock clock;
  private final DecisionListener decisions;
  private @Nullable Deps target;
  private long targetMicros;
  private boolean durable;
  private boolean stopped;

  /** Hears how each of this replica's own batches was decided. */
  public interface DecisionListener {
    void decided(long id, Decision decision, Branch path);
  }

  public EpochRun(
      Context context,
      Journal journal,
      Peers peers,
      Outbox outbox,
      DecisionListener decisions,
      Epoch epoch,
      Horizon horizon) {
    this.context = context;
    this.epoch = epoch;
    this.journal = journal;
    this.outbox = outbox;
    this.peers = peers;
    this.decisions = decisions;
    this.clock = new ClusterClock(context, peers);
    this.highestRun = horizon.time();
    this.quorums = new Quorums(epoch.members().size(), epoch.indexOf(context.identity()));
    int reservation = context.limits().reservation();
    this.caesar =
        new Caesar(quorums, horizon, reservation, this, this, context.platform().random());
  }

  public void start() {
    caesar.start();
    caesar.tick();
    afterSync(() -> durable = true);
  }

  /** Whether this replica would still be in the epoch after a crash. */
  public boolean isDurable() {
    return durable;
  }

  /** Whether a majority holds the epoch's start durably, so that earlier members are not needed. */
  public boolean isEstablished() {
    int holders = 0;
    for (int replica = 0; replica < quorums.size(); replica++) {
      Peer peer = peer(replica);
      boolean holds =
          peer != null && peer.epochStatus.epoch() >= number() && peer.epochStatus.durable();
      holders += holds || (replica == quorums.self() && durable) ? 1 : 0;
    }
    return holders >= quorums.majority();
  }

  /** The names of those among these members that could not vote now. */
  public List<String> absentAmong(List<Member> members) {
    return members.stream()
        .filter(member -> suspected(epoch.indexOf(member.identity())))
        .map(Member::name)
        .toList();
  }

  /** Ends all part in the epoch. Its records stay as they are from here on. */
  public void stop() {
    stopped = true;
  }

  public boolean isStopped() {
    return stopped;
  }

  /** Whether this replica votes and a majority, by the latest signs, would answer it. */
  public boolean hasQuorum() {
    int able = 0;
    for (int replica = 0; replica < quorums.size(); replica++) {
      Peer peer = peer(replica);
      boolean votes = peer != null && !suspected(replica) && peer.epochStatus.epoch() == number();
      able += votes || replica == quorums.self() ? 1 : 0;
    }
    return !stopped && caesar.isReady() && able >= quorums.majority() && time() != null;
  }

  /** The time by the cluster's clocks, if it can be told. */
  public @Nullable Moment time() {
    return clock.read(epoch);
  }

  /**
   * Whether this replica has just run all that its peers had decided no more than this long ago. A
   * count of waiting batches would not do: under load on long links, hundreds are always on their
   * way.
   */
  public boolean trailsByAtMost(long micros) {
    if (target == null) {
      target = caesar.decidedByPeers();
      targetMicros = nowMicros();
    }
    if (!caesar.isDone(target)) {
      return false;
    }
    target = null;
    return nowMicros() - targetMicros <= micros;
  }

  public long number() {
    return epoch.number();
  }

  public @Nullable Peer peer(int replica) {
    return peers.of(epoch.members().get(replica));
  }

  @Override
  public long append(Entry entry) {
    context.platform().observer().appended(epoch, entry);
    return journal.append(number(), entry);
  }

  @Override
  public void send(int to, Message message) {
    outbox.send(epoch.members().get(to).name(), number(), message);
  }

  @Override
  public void sendAfterSync(int to, Message message) {
    afterSync(to == quorums.self() ? () -> caesar.receive(to, message) : () -> send(to, message));
  }

  @Override
  public void afterSync(Runnable step) {
    journal.afterSync(() -> {
      if (!stopped) {
        step.run();
      }
    });
  }

  @Override
  public void decided(long id, Decision decision, Branch path) {
    decisions.decided(id, decision, path);
  }

  @Override
  public void behind(int replica) {
    offeredBy = epoch.members().get(replica).name();
  }

  @Override
  public void reached(Branch branch) {
    context.platform().observer().reached(branch);
  }

  @Override
  public long nowMicros() {
    return context.nowMicros();
  }

  @Override
  public long clusterMicros() {
    Moment time = time();
    return time == null ? 0 : time.nowMicros();
  }

  @Override
  public boolean suspected(int replica) {
    Peer peer = peer(replica);
    if (peer == null) {
      return replica != quorums.self();
    }
    PeerMessage.EpochStatus epochStatus = peer.epochStatus;
    return !peer.isReachable()
        || epochStatus.epoch() < number()
        || (epochStatus.epoch() == number() && epochStatus.stopped());
  }

  @Override
  public long distanceMicros(int replica) {
    Peer peer = peer(replica);
    return peer == null ? 0 : peer.distanceMicros();
  }

  @Override
  public long roundTripMicros(int replica) {
    Peer peer = peer(replica);
    return peer == null ? 0 : peer.roundTripMicros();
  }

  @Override
  public long syncMicros() {
    return journal.syncMicros();
  }

  @Override
  public long voteDelayMicros() {
    return context.limits().voteDelayMicros();
  }
}
