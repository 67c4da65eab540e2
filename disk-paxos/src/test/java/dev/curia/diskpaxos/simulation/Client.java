package dev.curia.diskpaxos.simulation;

import static dev.curia.diskpaxos.simulation.World.MILLIS;

import dev.curia.diskpaxos.layout.ClockReading;
import dev.curia.diskpaxos.layout.StoredRegister;
import dev.curia.diskpaxos.simulation.SimulatedLane.Answer;
import dev.curia.diskpaxos.simulation.SimulatedLane.Job;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.synod.Proposer;
import dev.curia.diskpaxos.synod.Proposer.Outcome;
import dev.curia.diskpaxos.synod.Proposer.Request;
import dev.curia.diskpaxos.synod.Synod;
import dev.curia.diskpaxos.synod.Value;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A process that makes one call at a time with the real {@link Proposer}, as {@code Call} does. */
final class Client {
  final List<SimulatedLane> lanes;
  private final World world;
  private final Referee referee;
  private final Supplier<ClockReading> clock;
  private Proposer proposer;
  private boolean urgent;
  private Consumer<Outcome> whenDone;

  Client(World world, Referee referee, Supplier<ClockReading> clock, List<SimulatedDisk> disks) {
    this.world = world;
    this.referee = referee;
    this.clock = clock;
    this.lanes = disks.stream().map(disk -> new SimulatedLane(world, disk, clock)).toList();
  }

  void call(Change change, Runnable then) {
    Value latestAtStart = referee.latest();
    urgent = world.random.nextBoolean();
    proposer = new Proposer(change, urgent, world.random, clock.get().nanos());
    whenDone =
        outcome -> {
          referee.returned(latestAtStart, outcome.value());
          then.run();
        };
    broadcast();
  }

  void crash() {
    lanes.forEach(SimulatedLane::kill);
    if (proposer != null && proposer.synod().phase() != 0) {
      referee.crashed(proposer.synod());
    }
    proposer = null;
  }

  private void broadcast() {
    Request request = proposer.request();
    // Pauses only help progress, and without them ballots collide more.
    long pause = world.mishap(2) ? 0 : request.notBeforeNanos() - clock.get().nanos();
    for (SimulatedLane lane : lanes) {
      if (request.merge() == null) {
        lane.submit(new Job(StoredRegister::leave, null, () -> isCurrent(request), it -> {}));
      }
      ask(lane, request, pause);
    }
  }

  @SuppressWarnings("ReferenceEquality") // Another call's request may be equal.
  private boolean isCurrent(Request request) {
    return proposer != null && proposer.request() == request;
  }

  private void ask(SimulatedLane lane, Request request, long delayNanos) {
    Block merge = request.merge();
    Job job =
        new Job(
            stored -> merge == null ? stored.read() : stored.merge(merge, urgent),
            merge,
            () -> isCurrent(request),
            answer -> {
              if (answer == null && isCurrent(request)) {
                ask(lane, request, 2 * MILLIS);
              } else if (isCurrent(request)) {
                receive(request, answer);
              }
            });
    world.after(delayNanos, () -> lane.submit(job));
  }

  private void receive(Request request, Answer answer) {
    if (!answer.join().equals(SimulatedDisk.join(answer.blocks()))) {
      throw new AssertionError("not the join of the disk's blocks: " + answer);
    }
    if (!answer.join().equals(answer.join().join(answer.floor()))) {
      throw new AssertionError("a disk's join went down: " + answer);
    }
    Synod before = proposer.synod();
    if (before.phase() != 0) {
      referee.answered(before, answer.disk(), answer.blocks(), answer.join());
    }
    proposer.receive(request, answer.disk(), answer.join(), clock.get().nanos());
    if (proposer.outcome() != null) {
      finish(proposer.outcome());
    } else if (!isCurrent(request)) {
      if (proposer.synod().phase() == 1) {
        referee.started(proposer.synod());
      }
      broadcast();
    }
  }

  private void finish(Outcome outcome) {
    proposer = null;
    Block decision = Block.after(outcome.value());
    for (SimulatedLane lane : lanes) {
      if (outcome.announce() && !world.mishap(3)) {
        lane.submit(new Job(it -> it.merge(decision, urgent), decision, () -> true, it -> {}));
      }
      lane.submit(new Job(StoredRegister::leave, null, () -> proposer == null, it -> {}));
    }
    whenDone.accept(outcome);
  }
}
