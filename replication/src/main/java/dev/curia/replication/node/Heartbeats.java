package dev.curia.replication.node;

import dev.curia.replication.audit.Audits;
import dev.curia.replication.caesar.Quorums;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.members.Arbiter;
import dev.curia.replication.members.Founding;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.LogMark;
import dev.curia.replication.model.Member;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Pace;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.peers.WitnessWatch;
import dev.curia.replication.platform.Context;
import dev.curia.replication.requests.Sequencer;
import dev.curia.replication.wire.PeerMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tells every peer, many times a second, that this replica is alive and where it stands. */
final class Heartbeats {
  private static final long INFO_MICROS = 250_000;

  private final Context context;
  private final Lifecycle lifecycle;
  private final Journal journal;
  private final Peers peers;
  private final Outbox outbox;
  private final WitnessWatch witness;
  private final Checkpoints checkpoints;
  private final Audits audits;
  private final Health health;
  private final Founding founding;
  private final Arbiter arbiter;
  private final Sequencer sequencer;

  private Set<String> contacts = Set.of();
  private long contactsEpoch = Long.MIN_VALUE;
  private long nextInfoMicros;
  private long greetedWitness;
  private PeerMessage.Digest greetedDigest = PeerMessage.Digest.NONE;
  private long toldClose = Ids.NONE;
  private boolean resting;
  private long beatMicros;

  Heartbeats(
      Context context,
      Lifecycle lifecycle,
      Journal journal,
      Peers peers,
      Outbox outbox,
      WitnessWatch witness,
      Checkpoints checkpoints,
      Audits audits,
      Founding founding,
      Arbiter arbiter,
      Health health,
      Sequencer sequencer) {
    this.sequencer = sequencer;
    this.context = context;
    this.lifecycle = lifecycle;
    this.journal = journal;
    this.peers = peers;
    this.outbox = outbox;
    this.witness = witness;
    this.checkpoints = checkpoints;
    this.audits = audits;
    this.founding = founding;
    this.arbiter = arbiter;
    this.health = health;
  }

  /** Whether something has happened since the last beat that peers should hear at once. */
  boolean hasNews() {
    return isInNewEpoch()
        || toldClose != lifecycle.boundClose()
        || !greetedDigest.isOfSameAudit(audits.latest());
  }

  private boolean isInNewEpoch() {
    EpochRun run = lifecycle.run();
    return contactsEpoch != (run == null ? -1 : run.number());
  }

  void beat(boolean atRest) {
    resting = atRest;
    beatMicros = context.nowMicros();
    EpochRun run = lifecycle.run();
    long now = context.nowMicros();
    boolean greet =
        run == null || hasNews() || now >= nextInfoMicros || greetedWitness != witness.storeId();
    if (greet) {
      nextInfoMicros = now + INFO_MICROS;
      greetedWitness = witness.storeId();
      greetedDigest = audits.latest();
      toldClose = lifecycle.boundClose();
    }
    if (isInNewEpoch()) {
      locate(run);
    }
    for (String name : contacts) {
      if (peers.named(name) == null) {
        beat(new Peer(name, 0), run, true);
      }
    }
    for (Peer peer : peers.all()) {
      if (peer.isConnected() || contacts.contains(peer.name)) {
        beat(peer, run, greet || !peer.greeted);
      }
    }
  }

  /** Beats from the middle of a long command, with nothing that depends on the state. */
  void pulse() {
    EpochRun run = lifecycle.run();
    if (run == null
        || !lifecycle.isLive()
        || context.nowMicros() - beatMicros
            < 2 * Pace.BUSY_MICROS + (resting ? Pace.RESTING_MICROS : 0)) {
      return;
    }
    beatMicros = context.nowMicros();
    resting = false;
    for (Peer peer : peers.all()) {
      if (peer.isConnected()) {
        sendHeartbeat(peer, run);
      }
    }
    outbox.flush();
  }

  private void sendHeartbeat(Peer peer, @Nullable EpochRun run) {
    LogMark heard = journal.peerMarks().of(peer.identity);
    outbox.sendUrgently(peer.name, peer.heartbeat(context, epochStatus(run), heard));
  }

  private void beat(Peer peer, @Nullable EpochRun run, boolean greet) {

    if (greet) {
      peer.greeted = true;
      outbox.sendUrgently(peer.name, info(peer, run));
      if (run != null && run.epoch.version().curia() > 1 && peer.supports().curia() > 1) {
        outbox.sendUrgently(peer.name, sequencer.placement());
      }
    }
    sendHeartbeat(peer, run);
    if (run == null || !lifecycle.isLive()) {
      return;
    }
    // It keeps its place in the queue, or peers would recover the batches that it passed.
    if (run.quorums.voting() && !run.isStopped()) {
      outbox.send(peer.name, new PeerMessage.Ordering(run.number(), run.caesar.progress()));
    }
    // Until a majority holds the epoch's start, a removed replica may have the only other copy.
    if (greet && isLeftBehind(peer, run.epoch) && run.isEstablished()) {
      boolean replaced = run.epoch.named(peer.name) != null;
      outbox.send(peer.name, new PeerMessage.Dismissal(peer.identity, replaced));
    }
  }

  /** One that was removed while it was only invited, and out of reach, has no retired identity. */
  private static boolean isLeftBehind(Peer peer, Epoch epoch) {
    long itsEpoch = peer.epochStatus.epoch();
    return epoch.retired().contains(peer.identity)
        || (itsEpoch >= 0 && itsEpoch < epoch.number() && epoch.named(peer.name) == null);
  }

  private PeerMessage.PeerInfo info(Peer peer, @Nullable EpochRun run) {
    return new PeerMessage.PeerInfo(
        context.listed(),
        founding.founders(),
        founding.origin(),
        witness.storeId(),
        run != null && run.epoch.welcomes(peer.name, peer.identity),
        context.settings().announcement(),
        health.figures(),
        context.supported(),
        founding.version(),
        witness.isConfigured(),
        audits.latest(),
        context.settings().capacity());
  }

  private PeerMessage.EpochStatus epochStatus(@Nullable EpochRun run) {
    return run == null
        ? PeerMessage.EpochStatus.BLANK
        : new PeerMessage.EpochStatus(
            run.number(),
            run.epoch.openedBy(),
            checkpoints.durableEpoch(),
            run.isStopped() || !lifecycle.isLive(),
            run.isDurable(),
            resting,
            lifecycle.boundClose(),
            arbiter.hasConceded(run));
  }

  void onHeartbeat(Peer peer, PeerMessage.Heartbeat beat) {
    peer.onHeartbeat(beat, context.incarnation(), context.nowMicros());
    EpochRun run = lifecycle.run();
    int index = run == null ? Quorums.FOLLOWER : run.epoch.indexOf(peer.identity);
    if (run == null || index == Quorums.FOLLOWER || run.isStopped()) {
      return;
    }

    if (peer.epochStatus.closing() != Ids.NONE && lifecycle.isLive()) {
      arbiter.tick();
    }
    if (peer.epochStatus.follows(run.number()) && !run.isStopped() && lifecycle.isLive()) {
      run.caesar.onClosedAt(index, peer.epochStatus.openedBy());
    }
  }

  /** A member may be where this replica was told, or where the cluster has recorded. */
  private void locate(@Nullable EpochRun run) {
    Map<String, List<String>> addresses = new TreeMap<>();
    context
        .settings()
        .addresses()
        .forEach((name, address) -> addresses.put(name, new ArrayList<>(List.of(address))));
    for (Member member : run == null ? List.<Member>of() : run.epoch.everyone()) {
      List<String> known = addresses.computeIfAbsent(member.name(), name -> new ArrayList<>());
      if (!member.address().isEmpty() && !known.contains(member.address())) {
        known.add(member.address());
      }
    }
    addresses.remove(context.name());
    contacts = addresses.keySet();
    contactsEpoch = run == null ? -1 : run.number();
    context.platform().network().locate(addresses);
  }
}
