package dev.curia.replication.node;

import dev.curia.replication.caesar.Message;
import dev.curia.replication.caesar.Quorums;

/** Checks who sent each frame, and hands its signals to the parts that they are for. */
final class Inbox {
  private final Context context;
  private final Parts<?, ?, ?> parts;
  private final Epochs<?, ?> epochs;
  private final Heartbeats heartbeats;
  private final Membership membership;
  private final RollCall rollCall;
  private final SnapshotSource source;
  private final SnapshotReceiver<?> receiver;

  Inbox(
      Parts<?, ?, ?> parts,
      Epochs<?, ?> epochs,
      Heartbeats heartbeats,
      Membership membership,
      RollCall rollCall,
      SnapshotSource source,
      SnapshotReceiver<?> receiver) {
    this.context = parts.context;
    this.parts = parts;
    this.epochs = epochs;
    this.heartbeats = heartbeats;
    this.membership = membership;
    this.rollCall = rollCall;
    this.source = source;
    this.receiver = receiver;
  }

  void receive(String from, Frame frame) {
    EpochRun run = epochs.run();
    if (run != null && frame.cluster() != 0 && frame.cluster() != run.epoch.cluster()) {
      onStranger(run.epoch, from, frame);
      return;
    } else if (run != null && frame.version() < run.epoch.version().curia()) {
      return;
    }
    Peer peer = parts.peers.heardFrom(from, frame);
    boolean remembers = frame.version() == 1 || parts.journal.peerMarks().admit(frame.sender());
    for (Signal signal : frame.signals()) {
      if (signal instanceof Signal.Heartbeat beat) {
        rollCall.check(peer, beat.heard());
        heartbeats.onHeartbeat(peer, beat);
      } else if (signal instanceof Signal.Greeting greeting) {
        peer.greeting = greeting;
        parts.audits.heard(peer, greeting.digest());
      } else if (signal instanceof Signal.Dismissal gone && gone.identity() == context.identity()) {
        membership.dismiss(gone.replaced());
      } else if (signal instanceof Signal.Ordering ordering && showsAmnesia(ordering)) {
        rollCall.accuse(peer);
      } else if (remembers && epochs.isLive() && rollCall.accuser() == null) {
        onSignal(peer, signal);
      }
    }
  }

  private void onStranger(Epoch own, String from, Frame frame) {
    context.warn(from + " belongs to another cluster, and is ignored; check the addresses");
    for (Signal signal : frame.signals()) {
      if (signal instanceof Signal.Greeting greeting) {
        parts.secondCluster.onStranger(own, from, greeting);
      }
    }
  }

  /** Ids spread from peer to peer, so even one that never heard this replica may know of them. */
  private boolean showsAmnesia(Signal.Ordering ordering) {
    EpochRun run = epochs.run();
    return ordering.message() instanceof Message.Progress progress
        && run != null
        && run.number() == ordering.epoch()
        && run.caesar.showsAmnesia(progress);
  }

  private void onSignal(Peer peer, Signal signal) {
    EpochRun run = epochs.run();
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
      parts.checkpoints.hold();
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
        parts.checkpoints.hold();
      }
      parts.outbox.send(peer.name, epoch, run.caesar.answer(fetch));
    } else if (index != Quorums.FOLLOWER && index != run.quorums.self() && !run.isStopped()) {
      run.hasHeardProgress |= message instanceof Message.Progress;
      if (!(parts.journal.isBacklogged() && hasBody(message))) {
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
