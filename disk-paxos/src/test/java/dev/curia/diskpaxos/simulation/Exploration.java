package dev.curia.diskpaxos.simulation;

import dev.curia.diskpaxos.simulation.Instance.Proc;
import dev.curia.diskpaxos.simulation.Instance.Read;
import dev.curia.diskpaxos.synod.Ballot;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Synod;
import dev.curia.diskpaxos.synod.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * Visits every state of the real {@link Synod} on three disks, and checks the invariants in each. A
 * process may crash at any step and restart with its next ballot and a new input. As in TLC, states
 * are told apart by a 64-bit fingerprint, which ignores the order of the disks.
 */
final class Exploration {
  private static final Value BASE = new Value(1, List.of(0L, 1L, 2L), Bytes.EMPTY);

  /**
   * @param accepted by round, the block that each ballot sent in phase 2, or InitDB
   */
  private record State(Instance instance, List<Block> accepted) {}

  enum Writes {
    /** As in the specification, a process writes only its present block. */
    TIMELY,
    /** A block that was ever sent may land at any later time, even after a crash. */
    LATE
  }

  private final Writes writes;
  private final List<List<Integer>> roundsByProcess;
  private final Set<Long> visited = new HashSet<>();
  private final Deque<State> frontier = new ArrayDeque<>();
  private final Set<Value> chosen = new HashSet<>();

  /** Takes the rounds of each process's ballots, in the order that it uses them. */
  Exploration(Writes writes, List<List<Integer>> roundsByProcess) {
    this.writes = writes;
    this.roundsByProcess = roundsByProcess;
  }

  /** Returns the number of states. */
  int run() {
    int rounds = roundsByProcess.stream().mapToInt(List::size).sum();
    visit(Instance.after(BASE), Collections.nCopies(rounds + 1, Block.after(BASE)));
    while (!frontier.isEmpty()) {
      State state = frontier.pop();
      roundsByProcess.forEach(own -> startOrFail(state, own));
      for (Proc p : state.instance.procs()) {
        for (int disk = 0; disk < BASE.disks().size(); disk++) {
          write(state, p, disk);
          read(state, p, disk);
        }
      }
    }
    return visited.size();
  }

  /** The values that were chosen in some state. */
  Set<Value> chosen() {
    return chosen;
  }

  private void startOrFail(State state, List<Integer> rounds) {
    int used = 0;
    for (Proc p : state.instance.procs()) {
      if (rounds.contains(round(p))) {
        used++;
        if (p.phase() != 0) {
          visit(state.instance.fail(p.ballot()), state.accepted);
          return;
        }
      }
    }
    if (used < rounds.size()) {
      visit(state.instance.start(ballot(BASE, rounds.get(used))), state.accepted);
    }
  }

  /** A process in phase 1 of this round, whose input is the round's number. */
  static Synod ballot(Value base, int round) {
    Value input = base.next(Bytes.copyOf(new byte[] {(byte) round}));
    return Synod.START.receive(0, Block.after(base)).startBallot(input, round, new UUID(0, round));
  }

  private void write(State state, Proc p, int disk) {
    Block stored = p.disk().get(disk);
    if (stored.mbal().isNone() && maySend(p, 1)) {
      Block promise = new Block(BASE, p.ballot(), Ballot.NONE, Value.NONE);
      visit(state.instance.write(disk, promise), state.accepted);
    }
    Block accepted = state.accepted.get(round(p));
    if (stored.bal().isNone() && !accepted.bal().isNone() && maySend(p, 2)) {
      visit(state.instance.write(disk, accepted), state.accepted);
    }
  }

  private boolean maySend(Proc p, int blockOfPhase) {
    return writes == Writes.LATE || p.phase() == blockOfPhase;
  }

  private void read(State state, Proc p, int disk) {
    boolean asked = (p.phase() == 1 || p.phase() == 2) && !p.disksWritten().contains((long) disk);
    if (!asked || !p.disk().get(disk).equals(p.synod().dblock())) {
      return;
    }
    List<Block> blocks = state.instance.procs().stream().map(q -> q.disk().get(disk)).toList();
    Block join = blocks.stream().reduce(Block.NONE, Block::join);
    Instance next = state.instance.read(p.ballot(), disk, blocks, join);
    List<Block> accepted = new ArrayList<>(state.accepted);
    if (next.proc(p.ballot()).phase() == 2) {
      accepted.set(round(p), next.proc(p.ballot()).synod().dblock());
    }
    visit(next, accepted);
  }

  private void visit(Instance instance, List<Block> accepted) {
    if (visited.add(fingerprint(instance, accepted))) {
      frontier.push(new State(Invariants.checked(instance), accepted));
      if (!instance.chosen().equals(Value.NONE)) {
        chosen.add(instance.chosen());
      }
    }
  }

  /** Sums wherever order does not matter. */
  private long fingerprint(Instance instance, List<Block> accepted) {
    long total = mix(-1, code(instance.chosen()));
    for (Proc p : instance.procs()) {
      long own = mix(round(p), p.phase());
      own = mix(own, maySend(p, 2) ? code(accepted.get(round(p))) : 0);
      total += mix(mix(own, code(p.synod().dblock())), code(p.synod().seen()));
    }
    for (int disk = 0; disk < instance.diskCount(); disk++) {
      long contents = 0;
      for (Proc p : instance.procs()) {
        long own = mix(round(p), code(p.disk().get(disk)));
        own = mix(own, p.disksWritten().contains((long) disk) ? 1 : 0);
        for (Read read : p.blocksRead()) {
          own += read.disk() == disk ? code(read.blocks()) : 0;
        }
        contents += mix(own, 0);
      }
      total += mix(-2, contents);
    }
    return total;
  }

  private static long code(List<Block> blocks) {
    long sum = 1;
    for (Block block : blocks) {
      sum += mix(-3, code(block));
    }
    return sum;
  }

  private static long code(Block block) {
    return block.mbal().round() << 16 | block.bal().round() << 8 | code(block.inp());
  }

  private static long code(Value value) {
    return value.payload().hashCode() & 0xff;
  }

  /** The finalizer of SplitMix64. */
  private static long mix(long hash, long item) {
    long z = (hash + 1) * 0x9e3779b97f4a7c15L + item;
    z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  private static int round(Proc p) {
    return (int) p.ballot().round();
  }
}
