package dev.curia.replication.node;

import dev.curia.replication.apply.Applier;
import dev.curia.replication.audit.Audits;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.epoch.EpochRun;
import dev.curia.replication.epoch.Lifecycle;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;
import dev.curia.replication.members.Founding;
import dev.curia.replication.members.Membership;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.peers.Peer;
import dev.curia.replication.peers.Peers;
import dev.curia.replication.peers.SecondCluster;
import dev.curia.replication.peers.WitnessWatch;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.requests.Proposals;
import dev.curia.replication.requests.Share;
import dev.curia.replication.store.Moment;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says how things stand: on request, and in the log when something needs a person. */
final class Health {
  /** A short silence is no reason to turn clients away. */
  private static final long SERVING_GRACE_MICROS = 250_000;

  private static final long INSPECTION_MICROS = 1_000_000;

  /** The data counts as full until no request has been refused for this long. */
  private static final long FULL_MICROS = 60_000_000;

  private static final String NO_WITNESS =
      "two replicas with no common witness stop when either does; give both a witness, or add a third";

  private final Context context;
  private final Lifecycle lifecycle;
  private final Peers peers;
  private final WitnessWatch witness;
  private final SecondCluster secondCluster;
  private final Applier<?, ?, ?> applier;
  private final Proposals<?> proposals;
  private final Share share;
  private final Audits audits;
  private final Founding founding;
  private final Membership membership;

  private @Nullable String ended;
  private long servingUntilMicros;
  private long nextInspectionMicros;
  private long refusals;
  private long refusedMicros;
  private boolean isFull;
  private final Set<String> quiet = new HashSet<>();
  private final Set<String> reportedLost = new HashSet<>();

  Health(
      Context context,
      Lifecycle lifecycle,
      Peers peers,
      WitnessWatch witness,
      SecondCluster secondCluster,
      Applier<?, ?, ?> applier,
      Proposals<?> proposals,
      Share share,
      Audits audits,
      Founding founding,
      Membership membership) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.peers = peers;
    this.witness = witness;
    this.secondCluster = secondCluster;
    this.applier = applier;
    this.proposals = proposals;
    this.share = share;
    this.audits = audits;
    this.founding = founding;
    this.membership = membership;
  }

  /** Whether a request made now is expected to run. */
  boolean hasQuorum() {
    EpochRun run = lifecycle.run();
    return run != null && lifecycle.isRunning() && run.hasQuorum() && secondCluster.rival() == null;
  }

  boolean isServing() {
    return ended == null && context.nowMicros() < servingUntilMicros;
  }

  /** Notes that this replica serves no more. */
  void end(String why) {
    ended = why;
  }

  void tick() {
    long now = context.nowMicros();
    EpochRun run = lifecycle.run();
    if (run != null && hasQuorum() && !membership.awaitsWitness(run)) {
      servingUntilMicros = now + SERVING_GRACE_MICROS;
    }
    watchMemory(now);
    if (now >= nextInspectionMicros) {
      boolean isFirst = nextInspectionMicros == 0;
      nextInspectionMicros = now + INSPECTION_MICROS;
      if (isFirst && context.listed().size() == 2 && context.platform().witness() == null) {
        context.warn(NO_WITNESS);
      }
      if (run != null) {
        inspect(run);
      } else if (!isFirst && founding.obstacle() != null) {
        context.warn(founding.whyWaiting());
      }
    }
  }

  private void watchMemory(long now) {
    boolean wasFull = isFull;
    // What a replay refuses again is no news.
    if (refusals != applier.quota.refusals() && nextInspectionMicros != 0) {
      refusedMicros = now;
      isFull = true;
    } else if (isFull && now - refusedMicros > FULL_MICROS) {
      isFull = false;
    }
    refusals = applier.quota.refusals();
    if (isFull != wasFull) {
      Status.Memory memory = memory();
      context.report(
          isFull ? Event.MEMORY_FULL : Event.MEMORY_FREE,
          (isFull
                  ? "the data takes %d of its limit of %d MiB, and what does not fit is refused; delete some, or give every member more memory"
                  : "the data takes %d of its limit of %d MiB, and nothing has been refused for a minute")
              .formatted(memory.usedBytes() >> 20, memory.limitBytes() >> 20));
    }
  }

  Status.Memory memory() {
    EpochRun run = lifecycle.run();
    Capacity capacity = run == null ? context.settings().capacity() : share.capacity(run.epoch);
    return new Status.Memory(
        applier.quota.usedBytes(), capacity.dataBytes(), capacity.heapBytes(), isFull);
  }

  String whyUnavailable() {
    EpochRun run = lifecycle.run();
    String rival = secondCluster.rival();
    if (ended != null) {
      return ended;
    } else if (rival != null) {
      return rival;
    } else if (run == null) {
      return founding.whyWaiting();
    } else if (!run.epoch.welcomes(context.name(), context.identity())) {
      return "this replica was removed from the cluster";
    } else if (lifecycle.pendingClose() != Ids.NONE) {
      return "a change of members waits for the other replica or the witness";
    }
    List<String> absent = run.absentAmong(run.epoch.members());
    if (run.quorums.voting() && 2 * absent.size() >= run.quorums.size()) {
      return "no quorum: " + String.join(" and ", absent) + " cannot be reached or cannot vote";
    }
    return hasQuorum() ? "the request took too long" : "this replica is catching up";
  }

  private void inspect(EpochRun run) {
    Epoch epoch = run.epoch;
    for (Member member : epoch.members()) {
      // By name, since a wiped replica finds its former self among the members.
      if (!member.name().equals(context.name())) {
        inspectLink(member.name());
      }
    }
    if (!context.listed().equals(epoch.names()) && epoch.named(context.name()) != null) {
      context.warn(
          "this replica was started with the members %s, but they are now %s; give it the new list at its next start"
              .formatted(context.listed(), epoch.names()));
    }
    long own = context.platform().clock().wallMicros();
    if (Math.abs(clockError(run, own)) > Status.MAX_CLOCK_ERROR_MICROS) {
      context.warn(
          "this machine's clock is over a second from the others'; set the wrong one right");
    }
    long store = witness.storeId();
    if (epoch.witness() != 0 && (store > 0 ? store != epoch.witness() : !witness.isConfigured())) {
      context.warn(
          "this replica lacks the cluster's witness, so it cannot go on alone until both have the same");
    } else if (epoch.members().size() == 2
        && !membership.awaitsWitness(run)
        && epoch.witness() == 0) {
      context.warn(NO_WITNESS);
    }
  }

  /** A peer counts as lost when two inspections in a row miss it. */
  private void inspectLink(String name) {
    Peer peer = peers.named(name);
    if (peer != null && peer.isReachable()) {
      quiet.remove(name);
      if (reportedLost.remove(name)) {
        context.report(Event.PEER_BACK, name + " answers again");
      }
    } else if (!quiet.add(name) && reportedLost.add(name)) {
      context.report(Event.PEER_LOST, name + " does not answer; check that it runs and its link");
    }
  }

  private static long clockError(@Nullable EpochRun run, long wallMicros) {
    Moment time = run == null ? null : run.time();
    if (time == null) {
      return 0;
    }
    // Of two clocks that differ, either may be the wrong one.
    long ahead = wallMicros - time.nowMicros();
    long behind = wallMicros - time.latestMicros();
    return ahead > -behind ? ahead : behind;
  }

  Status.Figures figures() {
    EpochRun run = lifecycle.run();
    return new Status.Figures(
        run == null ? 0 : run.caesar.backlog(),
        applier.keys(),
        applier.dataBytes(),
        proposals.decisions());
  }

  Status status() {
    EpochRun run = lifecycle.run();
    List<Member> members =
        run == null
            ? context.listed().stream().map(name -> new Member(name, 0, "")).toList()
            : run.epoch.everyone();
    List<String> names = members.stream().map(Member::name).toList();
    boolean witnessed = run != null && run.epoch.witness() != 0;
    String witnessTrouble = run == null ? "" : membership.witnessTrouble(run.epoch);
    return new Status(
        context.name(),
        run == null ? 0 : run.epoch.cluster(),
        run == null ? 0 : run.number(),
        isServing(),
        members.stream().map(member -> describe(member, names, run)).toList(),
        proposals.decisions(),
        applier.keys(),
        witnessed && witnessTrouble.isEmpty()
            ? 1
            : (run == null ? names.size() : run.quorums.size()) / 2 + 1,
        witnessed,
        isServing() ? "" : whyUnavailable(),
        run == null ? Version.UNKNOWN : run.epoch.version(),
        witnessTrouble,
        audits.hasDiverged(),
        memory(),
        applier.image().sessions().size(),
        applier.image().timers().size(),
        run != null && run.caesar.timing().isWan());
  }

  private Status.Member describe(Member member, List<String> names, @Nullable EpochRun run) {
    String name = member.name();
    String address =
        member.address().isEmpty()
            ? context.settings().addresses().getOrDefault(name, "")
            : member.address();
    List<String> listed = membership.listedBy(name);
    boolean current = listed == null || listed.equals(names);
    if (name.equals(context.name())) {
      return new Status.Member(
          name,
          address,
          member.identity() == context.identity(),
          true,
          0,
          current,
          context.settings().announcement(),
          clockError(run, context.platform().clock().wallMicros()),
          figures(),
          context.supported());
    }
    Peer peer = Objects.requireNonNullElse(peers.named(name), new Peer(name, member.identity()));
    return new Status.Member(
        name,
        address,
        member.identity() != 0 && member.identity() == peer.identity,
        peer.isReachable(),
        peer.distanceMicros(),
        current,
        peer.info == null ? "" : peer.info.announcement(),
        peer.hasReading() ? clockError(run, peer.wallMicros(context.nowMicros())) : 0,
        peer.info == null ? Status.Figures.NONE : peer.info.figures(),
        peer.supports());
  }
}
