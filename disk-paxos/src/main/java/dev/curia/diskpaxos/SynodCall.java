package dev.curia.diskpaxos;

import dev.curia.diskpaxos.io.Inbox;
import dev.curia.diskpaxos.io.Lane;
import dev.curia.diskpaxos.io.Lane.Result;
import dev.curia.diskpaxos.io.Lane.Vote;
import dev.curia.diskpaxos.io.Lanes;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.synod.Proposer;
import dev.curia.diskpaxos.synod.Proposer.Outcome;
import dev.curia.diskpaxos.synod.Proposer.Request;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;

/** Runs one {@link Proposer} against real disks, on the calling thread. */
final class SynodCall {
  static final SecureRandom RANDOM = new SecureRandom();

  private static final long RETRY_NANOS = 100_000_000;

  private record Answer(int lane, Request request, Result<Vote> result) {}

  private final Lanes lanes;
  private final UUID store;
  private final int register;
  private final boolean urgent;
  private final Inbox<Answer> inbox;
  private final Map<Integer, Future<?>> asked = new HashMap<>();
  private final List<String> problems;
  private boolean merged;

  /** An urgent call may take the reserved seats, and backs off less. */
  SynodCall(Lanes lanes, UUID store, int register, boolean urgent) {
    this.lanes = lanes;
    this.inbox = new Inbox<>(lanes);
    this.store = store;
    this.register = register;
    this.urgent = urgent;
    this.problems = new ArrayList<>(Collections.nCopies(lanes.size(), Lanes.NO_ANSWER));
  }

  Outcome run(Change change, long deadlineNanos) throws NoMajorityException, InterruptedException {
    try {
      Proposer proposer = new Proposer(change, urgent, RANDOM, System.nanoTime());
      Outcome outcome;
      while ((outcome = proposer.outcome()) == null) {
        serveRequest(proposer, deadlineNanos);
      }
      if (outcome.announce()) {
        for (Lane lane : lanes.all()) {
          lane.announce(store, register, Block.after(outcome.value()), urgent);
        }
      }
      return outcome;
    } finally {
      asked.values().forEach(work -> work.cancel(false));
      leaveSeats();
    }
  }

  /** A process that is killed while it holds a seat takes that seat out of use for a while. */
  private void leaveSeats() {
    if (merged) {
      merged = false;
      lanes.all().forEach(lane -> lane.leaveSoon(register));
    }
  }

  /** Returns once the proposer has moved on from its present request. */
  private void serveRequest(Proposer proposer, long deadlineNanos)
      throws NoMajorityException, InterruptedException {
    Request request = proposer.request();
    long pause = request.notBeforeNanos() - System.nanoTime();
    if (request.merge() == null) {
      leaveSeats();
    }
    for (int lane = 0; lane < lanes.size(); lane++) {
      ask(lane, request, pause);
    }
    inbox.remindWith(() -> remind(request), pause);
    while (proposer.outcome() == null && proposer.request().serial() == request.serial()) {
      Answer answer = inbox.next(deadlineNanos);
      if (answer == null) {
        String faults = lanes.describe(problems);
        throw new NoMajorityException(
            "no majority of the disks in time (" + (faults.isEmpty() ? "too busy" : faults) + ")");
      }
      if (answer.request.serial() == request.serial()) {
        receive(proposer, answer.lane, request, answer.result);
      }
    }
  }

  private void remind(Request request) {
    for (int lane = 0; lane < lanes.size(); lane++) {
      if (problems.get(lane).equals(Lanes.NO_ANSWER)) {
        ask(lane, request, 0);
      }
    }
  }

  private void receive(Proposer proposer, int lane, Request request, Result<Vote> result) {
    Vote vote = result.value();
    if (vote == null) {
      ask(lane, request, RETRY_NANOS);
      problems.set(lane, result.problem());
    } else {
      int votes = proposer.synod().answered().size();
      proposer.receive(request, vote.disk(), vote.join(), System.nanoTime());
      // A disk that was reminded may answer twice.
      boolean counted = proposer.synod().answered().size() > votes || problems.get(lane).isEmpty();
      problems.set(lane, counted ? "" : "a duplicate or a replaced disk");
    }
  }

  private void ask(int index, Request request, long delayNanos) {
    Lane lane = lanes.all().get(index);
    if (request.merge() != null) {
      merged = true;
      lane.stay(register);
    }
    problems.set(index, Lanes.NO_ANSWER);
    Future<?> superseded =
        asked.put(
            index,
            lane.submit(
                it -> it.vote(store, register, request.merge(), urgent),
                delayNanos,
                result -> inbox.add(new Answer(index, request, result))));
    if (superseded != null) {
      superseded.cancel(false);
    }
  }
}
