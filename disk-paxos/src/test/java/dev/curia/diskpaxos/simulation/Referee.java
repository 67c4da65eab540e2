package dev.curia.diskpaxos.simulation;

import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Synod;
import dev.curia.diskpaxos.synod.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Follows a run in the specification's variables, and checks them after every step. */
final class Referee {
  private final World world;
  private final Map<Long, Instance> instances = new HashMap<>();
  private final List<Value> decisions = new ArrayList<>();

  /** Takes version 1, which init writes. */
  Referee(World world, Value first) {
    this.world = world;
    decisions.add(first);
  }

  Value latest() {
    return decisions.get(decisions.size() - 1);
  }

  void started(Synod synod) {
    Value base = synod.dblock().base();
    checkDecided(base);
    instances.putIfAbsent(synod.dblock().instance(), Instance.after(base));
    step(synod.dblock(), instance -> instance.start(synod));
  }

  void written(long disk, Block block) {
    checkDecided(block.base());
    if (!block.mbal().isNone()) {
      step(block, instance -> instance.write(disk, block));
    }
  }

  /** Takes the process's state before the answer, and every block that was merged into it. */
  void answered(Synod before, long disk, List<Block> blocks, Block join) {
    Block own = before.dblock();
    if (before.answered().contains(disk)) {
      world.reached.add(Rarity.SECOND_ANSWER_OF_A_DISK);
    } else if (!own.base().disks().contains(disk)) {
      world.reached.add(Rarity.ANSWER_OF_A_REPLACED_DISK);
    }
    Instance after = step(own, instance -> instance.read(own.mbal(), disk, blocks, join));
    if (after.proc(own.mbal()).phase() == 0) {
      world.reached.add(Rarity.BALLOT_OUTRANKED);
    }
    if (after.chosen().version() > latest().version()) {
      if (!after.chosen().equals(before.input())) {
        world.reached.add(Rarity.VALUE_ADOPTED);
      }
      if (!after.chosen().disks().equals(latest().disks())) {
        world.reached.add(Rarity.DISK_SWAPPED);
      }
      decisions.add(after.chosen());
    }
  }

  void crashed(Synod synod) {
    step(synod.dblock(), instance -> instance.fail(synod.dblock().mbal()));
  }

  /** A call is linearizable if it returns a decision no older than the latest when it began. */
  void returned(Value latestAtStart, Value result) {
    checkDecided(result);
    if (result.version() < latestAtStart.version()) {
      throw new AssertionError("stale read: " + result + " after " + latestAtStart);
    }
  }

  /** Whether these disks are a majority in each instance that may still have to be finished. */
  boolean canProgressWith(Set<Long> disks) {
    List<Value> bases = new ArrayList<>(List.of(latest()));
    instances.forEach((number, instance) -> {
      if (number >= latest().version()) {
        bases.add(instance.base());
        instance.procs().forEach(p -> bases.add(p.input()));
      }
    });
    return bases.stream().allMatch(base -> base.isMajority(disks));
  }

  private void checkDecided(Value value) {
    if (value.version() > decisions.size()
        || !decisions.get((int) value.version() - 1).equals(value)) {
      throw new AssertionError("never decided: " + value);
    }
  }

  private Instance step(Block block, UnaryOperator<Instance> action) {
    return instances.compute(
        block.instance(), (number, instance) -> Invariants.checked(action.apply(instance)));
  }
}
