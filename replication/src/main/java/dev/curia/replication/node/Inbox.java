package dev.curia.replication.node;

import dev.curia.replication.audit.Audits;
import dev.curia.replication.caesar.Quorums;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.checkpoint.Checkpoints;
import dev.curia.replication.checkpoint.SnapshotSource;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.execution.EpochChanges;
import dev.curia.replication.execution.SnapshotReceiver;
import dev.curia.replication.journal.Journal;
import dev.curia.replication.members.Membership;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.peers.Outbox;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.peers.RollCall;
import dev.curia.replication.peers.SecondCluster;
import dev.curia.replication.platform.Context;
import dev.curia.replication.requests.Sequencer;
import dev.curia.replication.wire.Frame;
import dev.curia.replication.wire.PeerMessage;

/** Checks who sent each frame, and hands its messages to the parts that they are for. */
final class Inbox {
  private final Context context;
  private final Lifecycle lifecycle;
  private final Journal journal;
  private final Peers peers;
  private final Outbox outbox;
  private final SecondCluster secondCluster;
  private final Checkpoints checkpoints;
  private final Audits audits;
  private final EpochChanges<?> epochs;
  private final Heartbeats heartbeats;
  private final Membership membership;
  private final RollCall rollCall;
  private final SnapshotSource source;
  private final SnapshotReceiver<?> receiver;
  private final Sequencer sequencer;

  Inbox(
      Context context,
      Lifecycle lifecycle,
      Journal journal,
      Peers peers,
      Outbox outbox,
      SecondCluster secondCluster,
      Checkpoints checkpoints,
      Audits audits,
      EpochChanges<?> epochs,
      Heartbeats heartbeats,
      Membership membership,
      RollCall rollCall,
      SnapshotSource source,
      SnapshotReceiver<?> receiver,
      Sequencer sequencer) {
    this.sequencer = sequencer;
    this.context = context;
    this.lifecycle = lifecycle;
    this.journal = journal;
    this.peers = peers;
    this.outbox = outbox;
    this.secondCluster = secondCluster;
    this.checkpoints = checkpoints;
    this.audits = audits;
    this.epochs = epochs;
    this.heartbeats = heartbeats;
    this.membership = membership;
    this.rollCall = rollCall;
    this.source = source;
    this.receiver = receiver;
  }

  void receive(String from, Frame frame) {
    EpochRun run = lifecycle.run();
    if (run != null && frame.cluster() != 0 && frame.cluster() != run.epoch.cluster()) {
      onStranger(run.epoch, from, frame);
      return;
    } else if (run != null && frame.version() < run.epoch.version().curia()) {
      return;
    }
    Peer peer = peers.heardFrom(from, frame);
    boolean remembers = frame.version() == 1 || journal.peerMarks().admit(frame.sender());
    for (PeerMessage message : frame.messages()) {
      if (message instanceof PeerMessage.Heartbeat beat) {
        rollCall.check(peer, beat.heard());
        heartbeats.onHeartbeat(peer, beat);
      } else if (message instanceof PeerMessage.PeerInfo info) {
        peer.info = info;
        audits.heard(peer, info.digest());
      } else if (message instanceof PeerMessage.Placement placement) {
        peer.placement = placement;

      } else if (message instanceof PeerMessage.Dismissal gone
          && gone.identity() == context.identity()) {
        membership.dismiss(gone.replaced());
      } else if (message instanceof PeerMessage.Ordering ordering && showsAmnesia(ordering)) {
        rollCall.accuse(peer);
      } else if (remembers && lifecycle.isLive() && rollCall.accuser() == null) {
        onMessage(peer, message);
      }
    }
  }

  private void onStranger(Epoch own, String from, Frame frame) {
    context.warn(from + " belongs to another cluster, and is ignored; check the addresses");
    for (PeerMessage message : frame.messages()) {
      if (message instanceof PeerMessage.PeerInfo info) {
        secondCluster.onStranger(own, from, info);
      }
    }
  }

  /** Ids spread from peer to peer, so even one that never heard this replica may know of them. */
  private boolean showsAmnesia(PeerMessage.Ordering ordering) {
    EpochRun run = lifecycle.run();
    return ordering.message() instanceof Message.Progress progress
        && run != null
        && run.number() == ordering.epoch()
        && run.caesar.showsAmnesia(progress);
  }

  private void onMessage(Peer peer, PeerMessage message) {
    EpochRun run = lifecycle.run();
    peer.received();
    if (message instanceof PeerMessage.Ordering ordering) {
      onOrdering(peer, ordering.epoch(), ordering.message());
    } else if (message instanceof PeerMessage.Forward forward && run != null) {
      sequencer.onForward(run, forward);
    } else if (message instanceof PeerMessage.Join join) {
      membership.onJoin(peer, join);
    } else if (message instanceof PeerMessage.SnapshotPiece piece) {
      receiver.onPiece(peer, piece);
    } else if (message instanceof PeerMessage.SnapshotRequest request
        && run != null
        && run.epoch.welcomes(peer.name, peer.identity)) {
      checkpoints.hold();
      source.onRequest(peer.name, request);
    }
  }

  private void onOrdering(Peer peer, long epoch, Message message) {
    EpochRun run = epochs.runOf(epoch);
    if (run == null) {
      return;
    }
    int index = run.epoch.indexOf(peer.identity);
    if (message instanceof Message.Fetch fetch) {
      if (index == Quorums.FOLLOWER) {
        checkpoints.hold();
      }
      outbox.send(peer.name, epoch, run.caesar.answer(fetch));
    } else if (index != Quorums.FOLLOWER && index != run.quorums.self() && !run.isStopped()) {
      run.hasHeardProgress |= message instanceof Message.Progress;
      if (!(journal.isBacklogged() && hasBody(message))) {
        run.caesar.receive(index, message);
      }
    }
  }

  private static boolean hasBody(Message message) {
    return message instanceof Message.Propose
        || (message instanceof Message.Accept accept && accept.body() != null)
        || (message instanceof Message.Stable stable && stable.body() != null);
  }
}
