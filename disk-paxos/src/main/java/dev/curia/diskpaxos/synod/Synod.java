package dev.curia.diskpaxos.synod;

import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/**
 * One process of Gafni and Lamport's Disk Synod, as an immutable state.
 *
 * <p>In phase 0 the process reads every disk. In phases 1 and 2 it <em>merges</em> {@code dblock}
 * into every disk: it writes, and then reads. Either way a disk answers with the join of all its
 * blocks. In phase 3, {@code dblock.inp} is the output.
 *
 * @param seen the join of the answers, which stands for the specification's blocksRead
 * @param answered the disks that have answered in this phase: disksWritten, in phases 1 and 2
 */
public record Synod(int phase, Block dblock, Value input, Block seen, Set<Long> answered) {
  /** A process that has just started or restarted. */
  public static final Synod START = knowing(Block.NONE);

  /** The action Fail. The ballot's id never returns, so nothing of the old block is kept. */
  static Synod knowing(Block seen) {
    return new Synod(0, Block.NONE, Value.NONE, seen, Set.of());
  }

  /** In phase 0, whether {@code seen} now covers all that was decided before the phase began. */
  public boolean hasReadMajority() {
    return seen.base().isMajority(answered);
  }

  /** The actions EndPhase0 and StartBallot, {@code lead} rounds above every ballot seen. */
  public Synod startBallot(Value newInput, int lead, UUID id) {
    Ballot ballot = new Ballot(seen.mbal().round() + lead, id);
    Block block = new Block(seen.base(), ballot, Ballot.NONE, Value.NONE);
    return new Synod(1, block, newInput, block, Set.of());
  }

  /** The actions Phase0Read and Phase1or2Read. The answer must be to this phase's request. */
  public Synod receive(long disk, Block join) {
    if (phase == 0) {
      return counting(disk, join);
    }
    if (join.outranks(dblock)) {
      return knowing(join);
    }
    if (!dblock.base().disks().contains(disk)) {
      return this;
    }
    Synod next = counting(disk, join);
    return dblock.base().isMajority(next.answered) ? next.endPhase() : next;
  }

  private Synod counting(long disk, Block join) {
    Set<Long> more = new HashSet<>(answered);
    more.add(disk);
    return new Synod(phase, dblock, input, seen.join(join), more);
  }

  /** The action EndPhase1or2. */
  private Synod endPhase() {
    if (phase == 2) {
      return new Synod(3, dblock, input, dblock, Set.of());
    }
    Value inp = seen.bal().isNone() ? input : seen.inp();
    Block block = new Block(dblock.base(), dblock.mbal(), dblock.mbal(), inp);
    return new Synod(2, block, input, block, Set.of());
  }
}
