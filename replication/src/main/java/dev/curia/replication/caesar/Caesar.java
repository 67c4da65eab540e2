package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.IdSet;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One replica's part in ordering the commands of one epoch. It keeps two invariants.
 *
 * <p><b>Agreement:</b> all stable records of a command have the same timestamp, or all are NOOP.
 * <b>GraphInvariant:</b> every stable record has in its deps every conflicting command that is
 * decided at a lower timestamp.
 *
 * <p>Handlers name their actions in {@code spec/Caesar.tla}.
 */
public final class Caesar {
  /** Stands for every id of an epoch that has ended. */
  private static final Deps EVERYTHING =
      Deps.of(LongStream.generate(() -> Long.MAX_VALUE >> 4).limit(Ids.MAX_REPLICAS).toArray());

  private final Quorums quorums;
  private final Effects effects;
  private final Conditions conditions;
  private final Timing timing;
  private final Ledger ledger;
  private final Voter voter;
  private final Acceptor acceptor;
  private final AcceptRounds rounds;
  private final Proposer proposer;
  private final CatchUp catchUp;
  private final Recovery recovery;
  private final Reads reads;
  private final OrderCheck orderCheck = new OrderCheck();
  private boolean ready;

  /** A replica that stands at the horizon, and reserves this many seqs at a time. */
  public Caesar(
      Quorums quorums,
      Horizon horizon,
      int reservation,
      Effects effects,
      Conditions conditions,
      RandomGenerator random) {
    this.quorums = quorums;
    this.effects = effects;
    this.conditions = conditions;
    timing = new Timing(quorums, conditions);
    ledger = new Ledger(quorums.size(), effects, conditions);
    voter = new Voter(ledger, effects, conditions, timing);
    acceptor = new Acceptor(quorums, ledger, effects);
    rounds = new AcceptRounds(quorums, ledger, acceptor, effects);
    proposer = new Proposer(quorums, ledger, rounds, effects, conditions, timing, reservation);
    catchUp = new CatchUp(quorums, ledger, acceptor, effects, conditions, timing);
    recovery =
        new Recovery(
            quorums,
            ledger,
            acceptor,
            rounds,
            proposer,
            catchUp,
            effects,
            conditions,
            timing,
            random);
    reads = new Reads(quorums, ledger, effects, conditions, timing, random.nextLong());
    ledger.forget(horizon);
  }

  /** Whether a peer knows of an id of this replica's that it has no record of reserving. */
  public boolean showsAmnesia(Message.Progress progress) {
    return quorums.voting() && progress.known().end(quorums.self()) > ledger.reserved();
  }

  /** Applies an entry of an earlier incarnation. All come before {@link #start}. */
  public void replay(Entry entry, long position) {
    ledger.apply(entry, position);
    if (entry instanceof Entry.Learned) {
      ledger.index.fold(Long.MAX_VALUE);
    }
  }

  /** Begins to take part. */
  public void start() {
    if (quorums.voting()) {
      proposer.start();
    }
  }

  /**
   * Whether this replica votes and answers reads. After a restart it first recovers its own ids,
   * which would otherwise get into everyone's deps and stall them.
   */
  public boolean isReady() {
    return ready;
  }

  /** Whether {@link #propose} may be called. */
  public boolean canPropose() {
    return ready && proposer.hasSeq();
  }

  /** Proposes a command and returns its id. */
  public long propose(Footprint footprint, Body.Payload payload) {
    return propose(footprint, payload, 0);
  }

  /** Likewise, with a timestamp that is no lower than this one. */
  public long propose(Footprint footprint, Body.Payload payload, long earliest) {
    return proposer.propose(footprint, payload, earliest);
  }

  /** The lowest timestamp that such a command could have if it were proposed now. */
  public long earliestTime(Footprint footprint) {
    return ledger.index.timeAbove(footprint, conditions.clusterMicros());
  }

  /** Whether one of the commands in flight, or decided just now, conflicts and is of a kind. */
  public boolean hasRecentConflict(Footprint footprint, Predicate<Command> kind) {
    return ledger.index.hasRecentConflict(footprint, kind);
  }

  /** Starts a quorum read at a ready replica, and returns its number. */
  public long read(Footprint footprint) {
    return reads.start(footprint);
  }

  /** Gives up a read. */
  public void cancelRead(long number) {
    reads.cancel(number);
  }

  /** Starts to recover an id that is known to be used, whatever the timers say. */
  public void recover(long id) {
    if (!ledger.commands.isForgotten(id) && ledger.commands.get(id).decision == null) {
      recovery.recover(ledger.commands.get(id));
    }
  }

  /** Handles a message from a voting replica, perhaps this one. */
  public void receive(int from, Message message) {
    if (message instanceof Message.Stable stable) {
      acceptor.onStable(stable);
    } else if (message instanceof Message.Progress progress) {
      catchUp.onProgress(from, progress);
    } else if (message instanceof Message.Fetch fetch) {
      answer(fetch).forEach(part -> effects.send(from, part));
    } else if (message instanceof Message.Fetched) {
      catchUp.onFetched(from);
    } else if (message instanceof Message.Forgotten forgotten) {
      catchUp.onForgotten(from, forgotten.horizon());
    } else if (quorums.voting()) {
      receiveAsVoter(from, message);
    }
  }

  private void receiveAsVoter(int from, Message message) {
    switch (message) {
      case Message.Propose propose -> {
        Command command = acceptor.admit(from, propose.id(), 0);
        if (command != null) {
          voter.onPropose(command, propose);
        }
      }
      case Message.Vote vote -> proposer.onVote(from, vote);
      case Message.Accept accept -> {
        Command command = admitBallot(from, accept.id(), accept.ballot());
        if (command != null) {
          acceptor.onAccept(from, command, accept);
        }
      }
      case Message.Accepted accepted -> rounds.onAccepted(from, accepted);
      case Message.Read read -> {
        if (ready) {
          effects.send(from, reads.answer(read));
        }
      }
      case Message.ReadOk answer -> reads.onReadOk(from, answer);
      case Message.Prepare prepare -> {
        Command command = admitBallot(from, prepare.id(), prepare.ballot());
        if (command != null) {
          acceptor.onPrepare(from, command, prepare.ballot());
        }
      }
      case Message.Promise promise -> recovery.onPromise(from, promise);
      case Message.Nack nack -> recovery.onNack(nack);
      case Message.Stable _,
          Message.Progress _,
          Message.Fetch _,
          Message.Fetched _,
          Message.Forgotten _ -> {}
    }
  }

  private @Nullable Command admitBallot(int from, long id, long ballot) {
    Command command = acceptor.admit(from, id, ballot);
    if (command != null && ballot > 0) {
      recovery.backOff(command);
    }
    return command;
  }

  /** A voter has run this CLOSE and left the epoch, so it can tell every decision that matters. */
  public void onClosedAt(int replica, long close) {
    catchUp.onProgress(replica, new Message.Progress(Deps.EMPTY.with(close), EVERYTHING));
  }

  /** The answer to a fetch, which anyone may ask, also after the epoch has ended. */
  public List<Message> answer(Message.Fetch fetch) {
    return catchUp.answer(fetch);
  }

  /** Runs the timers. Call it every few milliseconds, and when a suspicion arises. */
  public void tick() {
    timing.refresh();
    catchUp.tick();
    if (quorums.voting()) {
      recovery.tick();
      reads.tick();
    }
  }

  /** Acts on what the last messages changed. Call it after each run of them. */
  public void endTurn() {
    if (!ready && quorums.voting() && proposer.hasRecovered()) {
      ready = true;
      voter.start();
    }
    ledger.index.fold(conditions.nowMicros() - timing.foldMicros());
    voter.tick();
    proposer.tick();
  }

  /** When {@link #endTurn} next has a vote to cast, or a decision to sync. */
  public long nextWakeMicros() {
    return Math.min(voter.nextWakeMicros(), proposer.nextWakeMicros());
  }

  /** The next command to run, which the caller must run before it asks anything else. */
  public @Nullable Command nextToRun(Predicate<Command> isAtHand) {
    Command command = ledger.order.next(isAtHand);
    if (command != null) {
      orderCheck.running(command, horizon());
    }
    return command;
  }

  /** The number of a read that may be answered now from this replica's state. */
  public @Nullable Long nextReadable() {
    return reads.nextReadable();
  }

  /** What to tell the peers with each heartbeat. */
  public Message.Progress progress() {
    return new Message.Progress(ledger.commands.known(), ledger.commands.settled.toDeps());
  }

  /** The number of ids that are known to be used and may not have run. */
  public long backlog() {
    long backlog = 0;
    for (int replica = 0; replica < quorums.size(); replica++) {
      backlog += ledger.commands.known(replica) - ledger.commands.done.end(replica);
    }
    return backlog;
  }

  /** The delays in force. */
  public Timing timing() {
    return timing;
  }

  /** The end of this replica's reserved seqs, which a checkpoint must keep. */
  public long reserved() {
    return ledger.reserved();
  }

  /** The horizon of the last checkpoint. */
  public Horizon horizon() {
    return ledger.commands.horizon();
  }

  /** The horizon of a checkpoint taken now, just after this barrier has run. */
  public Horizon horizonAt(Command barrier) {
    return ledger.horizonAt(barrier);
  }

  /** Whether the command has run, is a NOOP, or is forgotten. */
  public boolean isDone(long id) {
    return ledger.commands.done.holds(id);
  }

  /** The ids that some peer has said are decided. */
  public Deps decidedByPeers() {
    return catchUp.decidedByPeers();
  }

  /** Whether all of these are done. */
  public boolean isDone(Deps ids) {
    return ledger.commands.done.toDeps().covers(ids);
  }

  /** Every id that is done. */
  public IdSet doneIds() {
    return ledger.doneIds();
  }

  /** The position from which the log is still needed once these ids are forgotten. */
  public long firstPositionOutside(IdSet ids) {
    return ledger.firstPositionOutside(ids);
  }

  /** Forgets the ids of a checkpoint that is durable, and that the state has reached. */
  public void forget(Horizon horizon) {
    ledger.forget(horizon);
  }

  /**
   * Ends an epoch of two replicas from this one's records alone, and gives the commands left to
   * run, in order. Every decision needed this replica's vote or accept, so none is missed.
   */
  public List<Command> settleAlone() {
    List<Command> toRun = new ArrayList<>();
    ledger.commands.forEachPast(
        ledger.commands.done.toDeps(),
        command -> {
          if (command.decision == null) {
            effects.reached(Branch.SETTLED);
            command.decision = new Decision(command.promised, ownValue(command), Deps.EMPTY);
          }
          if (!command.done && !command.decision.isNoop()) {
            toRun.add(command);
          }
        });
    toRun.sort(Command.BY_DECIDED_TIME);
    return toRun;
  }

  private static long ownValue(Command command) {
    if (command.acceptedTime != Times.NONE) {
      return command.acceptedTime;
    }
    return command.votedPending() ? command.votedTime : Times.NOOP;
  }

  /** Whether every voter that is heard has said that it knows these decisions. */
  public boolean isSettledByLivePeers(Horizon horizon) {
    return catchUp.isSettledByLivePeers(horizon.ids().prefix());
  }
}
