package dev.curia.verification.trace;

import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Observer;
import dev.curia.replication.wire.PeerMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Names the action behind each entry that a replica logs and each message that it sends. It only
 * names them: whether they were allowed is for the specification to say.
 *
 * <p>The run must have two replicas or more, one epoch and no checkpoints.
 */
public final class Recorder {
  private final List<String> names;
  private final List<Step> steps = new ArrayList<>();
  private final Map<Long, Footprint> footprints = new TreeMap<>();
  private final Map<Integer, Incarnation> incarnations = new HashMap<>();

  /** The replicas whose last sync came just before the step at an index. */
  private final Map<Integer, List<Integer>> lastSyncs = new HashMap<>();

  private record Reply(Action action, long id, long ballot) {}

  /** A recorder for the replicas with these names, in the epoch's order. */
  public Recorder(List<String> names) {
    this.names = names;
  }

  /** The observer for one incarnation of a replica. */
  public Observer observe(String name) {
    return new Incarnation(names.indexOf(name));
  }

  /** The run so far. */
  public Trace trace(String name) {
    List<Step> all = new ArrayList<>();
    for (int index = 0; index < steps.size(); index++) {
      lastSyncs.getOrDefault(index, List.of()).forEach(replica -> all.add(Step.lastSync(replica)));
      all.add(steps.get(index));
    }
    return new Trace(name, names.size(), all, footprints);
  }

  private final class Incarnation implements Observer {
    private final int self;
    private long replayed;
    private long reserved;

    /** For each entry that this incarnation logged, the number of steps before it. */
    private final List<Integer> logged = new ArrayList<>();

    /** The steps whose replies have yet to leave. They leave in order. */
    private final Map<Reply, Queue<Integer>> unanswered = new HashMap<>();

    private final Set<Step> sent = new HashSet<>();
    private final Set<Long> proposed = new HashSet<>();
    private final Set<Long> decided = new HashSet<>();
    private final Set<Long> announced = new HashSet<>();

    Incarnation(int self) {
      this.self = self;
    }

    @Override
    public void report(Event event, String text) {}

    @Override
    public void replayed(Epoch epoch, Entry entry) {
      replayed++;
      if (entry instanceof Entry.Reserved reservation) {
        reserved = reservation.end();
      }
      if (entry instanceof Entry.Learned learned) {
        decided.add(learned.id());
      }
    }

    @Override
    public void appended(Epoch epoch, Entry entry) {
      if (logged.isEmpty()) {
        begin();
      }
      logged.add(steps.size());
      if (entry instanceof Entry.Seen seen) {
        footprints.put(seen.id(), seen.body().footprint());
      } else if (entry instanceof Entry.Voted voted) {
        boolean own = Ids.proposer(voted.id()) == self;
        awaitReply(own ? Action.PROPOSE : Action.VOTE, voted.id(), 0, voted.time());
      } else if (entry instanceof Entry.Accepted accepted) {
        awaitReply(Action.ACCEPT, accepted.id(), accepted.ballot(), accepted.time());
      } else if (entry instanceof Entry.Promised promised) {
        Action action = promised.ballot() % names.size() == self ? Action.PREPARE : Action.PROMISE;
        steps.add(new Step(action, self, promised.id(), promised.ballot(), Times.NONE, null));
      } else if (entry instanceof Entry.Learned learned) {
        steps.add(step(causeOf(learned), learned.id(), learned.decision()));
        decided.add(learned.id());
      }
    }

    /** What this incarnation read back tells how much of the last one reached the disk. */
    private void begin() {
      Incarnation last = incarnations.put(self, this);
      if (last != null) {
        int kept = (int) (replayed - last.replayed);
        int index = kept < last.logged.size() ? last.logged.get(kept) : steps.size();
        lastSyncs.computeIfAbsent(index, any -> new ArrayList<>()).add(self);
        Deps ids = reserved == 0 ? Deps.EMPTY : Deps.EMPTY.with(Ids.of(self, reserved - 1));
        steps.add(new Step(Action.RESTART, self, 0, 0, Times.NONE, ids));
      }
    }

    private Action causeOf(Entry.Learned learned) {
      if (announced.contains(learned.id())) {
        return Action.DECIDE;
      }
      boolean ownBallot = proposed.contains(learned.id()) && learned.decision().ballot() == 0;
      return ownBallot ? Action.DECIDE_FAST : Action.LEARN;
    }

    @Override
    public void sent(String to, PeerMessage sent) {
      if (sent instanceof PeerMessage.Ordering ordering) {
        sent(ordering.message());
      }
    }

    @Override
    public void deferred(Message message) {
      sent(message);
    }

    private void sent(Message message) {
      if (message instanceof Message.Propose propose && proposed.add(propose.id())) {
        complete(Action.PROPOSE, propose.id(), 0, propose.deps());
      } else if (message instanceof Message.Vote vote) {
        complete(Action.VOTE, vote.id(), 0, vote.deps());
        addOnce(Action.SEND_VOTE, vote.id(), 0, vote.time(), vote.deps());
      } else if (message instanceof Message.Accept accept) {
        Action action = accept.ballot() == 0 ? Action.RETRY : Action.CHOOSE;
        addOnce(action, accept.id(), accept.ballot(), accept.time(), accept.deps());
      } else if (message instanceof Message.Accepted reply) {
        complete(Action.ACCEPT, reply.id(), reply.ballot(), reply.deps());
        addOnce(Action.SEND_ACCEPTED, reply.id(), reply.ballot(), Times.NONE, reply.deps());
      } else if (message instanceof Message.Prepare prepare) {
        addOnce(Action.SEND_PREPARE, prepare.id(), prepare.ballot(), Times.NONE, null);
      } else if (message instanceof Message.Promise promise) {
        addOnce(step(promise));
      } else if (message instanceof Message.Stable stable && decided.contains(stable.id())) {
        addOnce(step(Action.SEND_STABLE, stable.id(), stable.decision()));
      } else if (message instanceof Message.Stable stable) {
        // The end of an accept round, which is sent first and logged in the same step.
        announced.add(stable.id());
      }
    }

    private void awaitReply(Action action, long id, long ballot, long time) {
      unanswered
          .computeIfAbsent(new Reply(action, id, ballot), any -> new ArrayDeque<>())
          .add(steps.size());
      steps.add(new Step(action, self, id, ballot, time, null));
    }

    /** A reply with no step behind it is left for the specification to refuse. */
    private void complete(Action action, long id, long ballot, Deps deps) {
      Integer index =
          unanswered.getOrDefault(new Reply(action, id, ballot), new ArrayDeque<>()).poll();
      if (index != null) {
        steps.set(index, steps.get(index).withDeps(deps));
      }
    }

    private void addOnce(Action action, long id, long ballot, long time, @Nullable Deps deps) {
      addOnce(new Step(action, self, id, ballot, time, deps));
    }

    private void addOnce(Step step) {
      if (sent.add(step)) {
        steps.add(step);
      }
    }

    private Step step(Action action, long id, Decision decision) {
      return new Step(action, self, id, decision.ballot(), decision.time(), decision.deps());
    }

    private Step step(Message.Promise promise) {
      long time = promise.acceptedTime();
      return new Step(
          Action.SEND_PROMISE,
          self,
          promise.id(),
          promise.ballot(),
          time,
          null,
          time == Times.NONE ? Times.NONE : promise.acceptedBallot(),
          promise.pending());
    }
  }
}
