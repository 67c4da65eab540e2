package dev.curia.replication.node;

import dev.curia.replication.caesar.Message;
import dev.curia.replication.caesar.Quorums;

/** Checks who sent each frame, and hands its signals to the parts that they are for. */
final class Inbox {
  private final Context context;
  private final Lifecycle lifecycle;
  private final Journal journal;
  private final Peers peers;
  private final Outbox outbox;
  private final SecondCluster secondCluster;
  private final Checkpoints checkpoints;
  private final Audits audits;
  private final Epochs<?> epochs;
  private final Heartbeats heartbeats;
  private final Membership membership;
  private final RollCall rollCall;
  private final SnapshotSource source;
  private final SnapshotReceiver<?> receiver;

  Inbox(
      Context context,
      Lifecycle lifecycle,
      Journal journal,
      Peers peers,
      Outbox outbox,
      SecondCluster secondCluster,
      Checkpoints checkpoints,
      Audits audits,
      Epochs<?> epochs,
      Heartbeats heartbeats,
      Membership membership,
      RollCall rollCall,
      SnapshotSource source,
      SnapshotReceiver<?> receiver) {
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
    for (Signal signal : frame.signals()) {
      if (signal instanceof Signal.Heartbeat beat) {
        rollCall.check(peer, beat.heard());
        heartbeats.onHeartbeat(peer, beat);
      } else if (signal instanceof Signal.Greeting greeting) {
        peer.greeting = greeting;
        audits.heard(peer, greeting.digest());
      } else if (signal instanceof Signal.Dismissal gone && gone.identity() == context.identity()) {
        membership.dismiss(gone.replaced());
      } else if (signal instanceof Signal.Ordering ordering && showsAmnesia(ordering)) {
        rollCall.accuse(peer);
      } else if (remembers && lifecycle.isLive() && rollCall.accuser() == null) {
        onSignal(peer, signal);
      }
    }
  }

  private void onStranger(Epoch own, String from, Frame frame) {
    context.warn(from + " belongs to another cluster, and is ignored; check the addresses");
    for (Signal signal : frame.signals()) {
      if (signal instanceof Signal.Greeting greeting) {
        secondCluster.onStranger(own, from, greeting);
      }
    }
  }

  /** Ids spread from peer to peer, so even one that never heard this replica may know of them. */
  private boolean showsAmnesia(Signal.Ordering ordering) {
    EpochRun run = lifecycle.run();
    return ordering.message() instanceof Message.Progress progress
        && run != null
        && run.number() == ordering.epoch()
        && run.caesar.showsAmnesia(progress);
  }

  private void onSignal(Peer peer, Signal signal) {
    EpochRun run = lifecycle.run();
    peer.received();
    if (signal instanceof Signal.Ordering ordering) {
      onOrdering(peer, ordering.epoch(), ordering.message());
    } else if (signal instanceof Signal.Join join) {
      membership.onJoin(peer, join);
    } else if (signal instanceof Signal.SnapshotPiece piece) {
      receiver.onPiece(peer, piece);
    } else if (signal instanceof Signal.SnapshotRequest request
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
