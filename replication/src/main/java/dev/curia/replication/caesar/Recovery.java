package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import java.util.random.RandomGenerator;

/**
 * Decides the commands that their proposers have not: because the proposer is dead, or slow, or
 * because messages were lost. A stuck command gets a new ballot.
 *
 * <p>Whoever runs the highest ballot asks again at a steady pace, so the command is decided soon
 * after a fault ends, however long that lasted. Only a replica that has lost a ballot waits longer
 * each time, which ends a duel between two that cannot hear each other.
 */
final class Recovery {
  /** The most ids of one proposer that are watched at a time. It exceeds a reservation. */
  private static final int WINDOW = 2048;

  private static final int MAX_DOUBLINGS = 12;

  private static final long NEVER = -1;

  /** The slowest that a body is expected to travel and be written. */
  private static final int BYTES_PER_MICRO = 20;

  private final Quorums quorums;
  private final Ledger ledger;
  private final Acceptor acceptor;
  private final AcceptRounds rounds;
  private final Proposer proposer;
  private final CatchUp catchUp;
  private final Effects effects;
  private final Conditions conditions;
  private final Timing timing;
  private final RandomGenerator random;

  /** The timers of one undecided command. */
  static final class Watch {
    private final long sinceMicros;
    private long progressMicros = NEVER;
    private double jitter;
    private int livePeers;
    private long highestNack;
    private int attempts;

    private Watch(long sinceMicros) {
      this.sinceMicros = sinceMicros;
    }
  }

  Recovery(
      Quorums quorums,
      Ledger ledger,
      Acceptor acceptor,
      AcceptRounds rounds,
      Proposer proposer,
      CatchUp catchUp,
      Effects effects,
      Conditions conditions,
      Timing timing,
      RandomGenerator random) {
    this.quorums = quorums;
    this.ledger = ledger;
    this.acceptor = acceptor;
    this.rounds = rounds;
    this.proposer = proposer;
    this.catchUp = catchUp;
    this.effects = effects;
    this.conditions = conditions;
    this.timing = timing;
    this.random = random;
  }

  /** Recovers every id that is known to be used and is overdue, seen or not. */
  void tick() {
    if (!timing.majorityIsLive()) {
      return;
    }
    long now = conditions.nowMicros();
    for (int owner = 0; owner < quorums.size(); owner++) {
      long first = Math.max(ledger.commands.settled.end(owner), catchUp.fetchableEnd(owner));
      long end = Math.min(ledger.commands.known(owner), first + WINDOW);
      for (long seq = first; seq < end; seq++) {
        long id = Ids.of(owner, seq);
        if (!ledger.commands.isForgotten(id)) {
          Command command = ledger.commands.get(id);
          if (command.decision == null && now >= dueMicros(command)) {
            retry(command);
          }
        }
      }
    }
  }

  /** Replicas take turns by number, so that they seldom duel. */
  private long dueMicros(Command command) {
    Watch watch = watch(command);
    int owner = Ids.proposer(command.id);
    long delay = 0;
    if (!proposer.isOrphan(command.id)) {
      for (int replica = 0; replica < quorums.self(); replica++) {
        delay += replica == owner || conditions.suspected(replica) ? 0 : timing.recoveryMicros();
      }
      if (owner == quorums.self() || !conditions.suspected(owner)) {
        delay += timing.patienceMicros() + transferMicros(command);
      }
    }
    return Math.max(watch.sinceMicros + delay, backOffEndMicros(command, watch));
  }

  /** It goes by the present measurements, so that it does not outlive the fault that it met. */
  private long backOffEndMicros(Command command, Watch watch) {
    if (watch.progressMicros == NEVER) {
      return 0;
    }
    if (watch.livePeers != timing.livePeers()) {
      watch.livePeers = timing.livePeers();
      watch.attempts = 0;
    }
    long span = timing.recoveryMicros() + transferMicros(command);
    return watch.progressMicros
        + (runsHighestBallot(command)
            ? span
            : (long) ((span << watch.attempts) * (1.25 + watch.jitter)));
  }

  private boolean runsHighestBallot(Command command) {
    Ballot ballot = command.ballot;
    return ballot != null && ballot.number > 0 && ballot.number >= watch(command).highestNack;
  }

  /** A new ballot would throw away the answers that a slow disk is still syncing. */
  private void retry(Command command) {
    Ballot ballot = command.ballot;
    if (ballot == null || !runsHighestBallot(command)) {
      recover(command);
      return;
    }
    effects.reached(Branch.ASKED_AGAIN);
    backOff(command);
    Message question =
        ballot.offer == null ? new Message.Prepare(command.id, ballot.number) : ballot.offer;
    // A frozen replica would answer all the repeats at once.
    int answered = ballot.offer == null ? ballot.promisers : ballot.acceptors;
    askAfterSync(answered | ~timing.livePeers(), question);
  }

  private void askAfterSync(int skipped, Message question) {
    for (int replica = 0; replica < quorums.size(); replica++) {
      if (replica != quorums.self() && (skipped & 1 << replica) == 0) {
        effects.sendAfterSync(replica, question);
      }
    }
  }

  /** Action Prepare. */
  void recover(Command command) {
    Watch watch = watch(command);
    long number = quorums.ballotAbove(Math.max(command.promised, watch.highestNack));
    backOff(command);
    watch.attempts = Math.min(watch.attempts + 1, MAX_DOUBLINGS);
    acceptor.onPrepare(quorums.self(), command, number);
    command.ballot = new Ballot(number);
    // Were our own promise lost in a crash, we could use this ballot again for another value.
    askAfterSync(0, new Message.Prepare(command.id, number));
  }

  /** Gives a ballot that has just made progress, ours or another's, the time to finish. */
  void backOff(Command command) {
    Watch watch = watch(command);
    watch.progressMicros = conditions.nowMicros();
    watch.jitter = random.nextDouble();
  }

  void onNack(Message.Nack nack) {
    Command command = ledger.commands.find(nack.id());
    if (command != null && command.decision == null) {
      Watch watch = watch(command);
      watch.highestNack = Math.max(watch.highestNack, nack.promised());
    }
  }

  void onPromise(int from, Message.Promise promise) {
    Command command = ledger.commands.find(promise.id());
    Ballot ballot = command == null ? null : command.ballot;
    if (command == null
        || ballot == null
        || ballot.number != promise.ballot()
        || ballot.hasOffered()) {
      return;
    }
    ballot.promisers |= 1 << from;
    ballot.pendingVoters |= promise.pending() ? 1 << from : 0;
    if (promise.body() != null) {
      ballot.body = promise.body();
    }
    if (promise.acceptedTime() != Times.NONE
        && promise.acceptedBallot() > ballot.bestAcceptedBallot) {
      ballot.bestAcceptedBallot = promise.acceptedBallot();
      ballot.bestAcceptedTime = promise.acceptedTime();
    }
    if (quorums.isMajority(ballot.promisers)) {
      rounds.offer(command, ballot, choose(command, ballot));
    }
  }

  /** Action Choose. The proposer counts as pending: it voted so, even if it has forgotten. */
  private long choose(Command command, Ballot ballot) {
    if (ballot.bestAcceptedTime != Times.NONE) {
      effects.reached(Branch.CHOSE_ACCEPTED);
      return ballot.bestAcceptedTime;
    }
    int pending = ballot.pendingVoters | 1 << Ids.proposer(command.id);
    if (ballot.body != null && quorums.isMajority(pending)) {
      effects.reached(Branch.CHOSE_FIRST);
      return ballot.body.t0();
    }
    effects.reached(Branch.CHOSE_NOOP);
    return Times.NOOP;
  }

  private Watch watch(Command command) {
    if (command.watch == null) {
      command.watch = new Watch(conditions.nowMicros());
    }
    return command.watch;
  }

  private static long transferMicros(Command command) {
    return command.body == null ? 0 : command.body.payload().size() / BYTES_PER_MICRO;
  }
}
