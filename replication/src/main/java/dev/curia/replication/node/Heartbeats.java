package dev.curia.replication.node;

import dev.curia.replication.caesar.Deps;
import dev.curia.replication.caesar.Ids;
import dev.curia.replication.caesar.Message;
import dev.curia.replication.caesar.Quorums;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Tells every peer, many times a second, that this replica lives and where it stands. */
final class Heartbeats {
  private static final long GREETING_MICROS = 250_000;

  /** Stands for every id of an epoch that has ended. */
  private static final Deps EVERYTHING =
      Deps.of(LongStream.generate(() -> Long.MAX_VALUE >> 4).limit(Ids.MAX_REPLICAS).toArray());

  private final Context context;
  private final Parts<?, ?, ?> parts;
  private final Epochs<?, ?> epochs;
  private final Founding<?> founding;
  private final Arbiter arbiter;

  private Set<String> contacts = Set.of();
  private long contactsEpoch = Long.MIN_VALUE;
  private long nextGreetingMicros;
  private long greetedWitness;
  private Signal.Digest greetedDigest = Signal.Digest.NONE;
  private long toldClose = Ids.NONE;
  private boolean resting;
  private long beatMicros;

  Heartbeats(Parts<?, ?, ?> parts, Epochs<?, ?> epochs, Founding<?> founding, Arbiter arbiter) {
    this.context = parts.context;
    this.parts = parts;
    this.epochs = epochs;
    this.founding = founding;
    this.arbiter = arbiter;
  }

  /** Whether something has happened since the last beat that peers should hear at once. */
  boolean hasNews() {
    return isInNewEpoch()
        || toldClose != epochs.boundClose()
        || !greetedDigest.isOfSameAudit(parts.audits.latest());
  }

  private boolean isInNewEpoch() {
    EpochRun run = epochs.run();
    return contactsEpoch != (run == null ? -1 : run.number());
  }

  void beat(boolean atRest) {
    resting = atRest;
    beatMicros = context.nowMicros();
    EpochRun run = epochs.run();
    long now = context.nowMicros();
    boolean greet =
        run == null
            || hasNews()
            || now >= nextGreetingMicros
            || greetedWitness != parts.witness.storeId();
    if (greet) {
      nextGreetingMicros = now + GREETING_MICROS;
      greetedWitness = parts.witness.storeId();
      greetedDigest = parts.audits.latest();
      toldClose = epochs.boundClose();
    }
    if (isInNewEpoch()) {
      locate(run);
    }
    for (String name : contacts) {
      if (parts.peers.named(name) == null) {
        beat(new Peer(name, 0), run, true);
      }
    }
    for (Peer peer : parts.peers.all()) {
      if (peer.isConnected() || contacts.contains(peer.name)) {
        beat(peer, run, greet || !peer.greeted);
      }
    }
  }

  /** Beats from the middle of a long command, with nothing that depends on the state. */
  void pulse() {
    EpochRun run = epochs.run();
    if (run == null
        || !epochs.isLive()
        || context.nowMicros() - beatMicros
            < 2 * Pace.BUSY_MICROS + (resting ? Pace.RESTING_MICROS : 0)) {
      return;
    }
    beatMicros = context.nowMicros();
    resting = false;
    for (Peer peer : parts.peers.all()) {
      if (peer.isConnected()) {
        sendHeartbeat(peer, run);
      }
    }
    parts.outbox.flush();
  }

  private void sendHeartbeat(Peer peer, @Nullable EpochRun run) {
    LogMark heard = parts.journal.peerMarks().of(peer.identity);
    parts.outbox.sendUrgently(peer.name, peer.heartbeat(context, standing(run), heard));
  }

  private void beat(Peer peer, @Nullable EpochRun run, boolean greet) {
    Outbox outbox = parts.outbox;
    if (greet) {
      peer.greeted = true;
      outbox.sendUrgently(peer.name, greeting(peer, run));
    }
    sendHeartbeat(peer, run);
    if (run == null || !epochs.isLive()) {
      return;
    }
    // It keeps its place in the queue, or peers would recover the batches that it passed.
    if (run.quorums.voting() && !run.isStopped()) {
      outbox.send(peer.name, new Signal.Ordering(run.number(), run.caesar.progress()));
    }
    // Until a majority holds the epoch's start, a removed replica may have the only other copy.
    if (greet && isLeftBehind(peer, run.epoch) && run.isEstablished()) {
      boolean replaced = run.epoch.named(peer.name) != null;
      outbox.send(peer.name, new Signal.Dismissal(peer.identity, replaced));
    }
  }

  /** One that was removed while it was only invited, and out of reach, has no retired identity. */
  private static boolean isLeftBehind(Peer peer, Epoch epoch) {
    long itsEpoch = peer.standing.epoch();
    return epoch.retired().contains(peer.identity)
        || (itsEpoch >= 0 && itsEpoch < epoch.number() && epoch.named(peer.name) == null);
  }

  private Signal.Greeting greeting(Peer peer, @Nullable EpochRun run) {
    return new Signal.Greeting(
        context.listed(),
        founding.roster(),
        founding.origin(),
        parts.witness.storeId(),
        run != null && run.epoch.welcomes(peer.name, peer.identity),
        context.settings().announcement(),
        parts.figures(run),
        context.supported(),
        founding.version(),
        parts.witness.isConfigured(),
        parts.audits.latest(),
        context.settings().capacity());
  }

  private Signal.Standing standing(@Nullable EpochRun run) {
    return run == null
        ? Signal.Standing.BLANK
        : new Signal.Standing(
            run.number(),
            run.epoch.openedBy(),
            parts.checkpoints.durableEpoch(),
            run.isStopped() || !epochs.isLive(),
            run.isDurable(),
            resting,
            epochs.boundClose(),
            arbiter.hasConceded(run));
  }

  void onHeartbeat(Peer peer, Signal.Heartbeat beat) {
    peer.onHeartbeat(beat, context.life(), context.nowMicros());
    EpochRun run = epochs.run();
    int index = run == null ? Quorums.FOLLOWER : run.epoch.indexOf(peer.identity);
    if (run == null || index == Quorums.FOLLOWER || run.isStopped()) {
      return;
    }

    if (peer.standing.closing() != Ids.NONE && epochs.isLive()) {
      arbiter.tick();
    }
    if (peer.standing.follows(run.number()) && !run.isStopped() && epochs.isLive()) {
      // It ran the CLOSE, so it can tell every decision that matters.
      Deps close = Deps.EMPTY.with(peer.standing.openedBy());
      run.caesar.receive(index, new Message.Progress(close, EVERYTHING));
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
