package dev.curia.diskpaxos.simulation;

import dev.curia.diskpaxos.simulation.Instance.Proc;
import dev.curia.diskpaxos.simulation.Instance.Read;
import dev.curia.diskpaxos.synod.Ballot;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** HInv1 to HInv6 of Gafni and Lamport's Disk Synod, conjunct by conjunct. */
final class Invariants {
  private final Instance state;
  private final List<Proc> procs;
  private final List<Block> allBlocks = new ArrayList<>();

  Invariants(Instance state) {
    this.state = state;
    this.procs = state.procs();
    for (Proc p : procs) {
      allBlocks.add(state.dblock(p));
      allBlocks.addAll(p.disk());
      p.blocksRead().forEach(read -> allBlocks.addAll(read.blocks()));
    }
  }

  static Instance checked(Instance state) {
    List<Integer> broken = new Invariants(state).broken();
    if (!broken.isEmpty()) {
      throw new AssertionError("HInv" + broken + " broken in " + state);
    }
    return state;
  }

  List<Integer> broken() {
    boolean[] holds = {hInv1(), hInv2(), hInv3(), hInv4(), hInv5(), hInv6()};
    List<Integer> broken = new ArrayList<>();
    for (int i = 0; i < holds.length; i++) {
      if (!holds[i]) {
        broken.add(i + 1);
      }
    }
    return broken;
  }

  /** The types. Inputs are the values of this instance's version. */
  private boolean hInv1() {
    return all(
            procs,
            p ->
                isInput(p.input())
                    && isInputOrNone(p.output())
                    && p.phase() >= 0
                    && p.phase() <= 3
                    && state.base().disks().containsAll(p.disksWritten())
                    && all(p.blocksRead(), read -> read.disk() >= 0))
        && all(allBlocks, bk -> bk.base().equals(state.base()) && isInputOrNone(bk.inp()))
        && isInputOrNone(state.chosen());
  }

  private boolean hInv2() {
    return all(procs, p -> all(blocksOf(p), bk -> isWellFormed(p, bk)))
        && all(procs, p -> forEveryDisk(d -> readsFollowWrite(p, d)))
        && all(procs, this::agreesWithPhase)
        && (isNone(state.chosen()) || inAllInput(state.chosen()))
        && all(procs, p -> !isNone(state.chosen()) || isNone(p.output()));
  }

  private boolean isWellFormed(Proc p, Block bk) {
    return (bk.mbal().equals(p.ballot()) || bk.mbal().isNone())
        && (bk.bal().equals(p.ballot()) || bk.bal().isNone())
        && bk.bal().isNone() == isNone(bk.inp())
        && atLeast(bk.mbal(), bk.bal())
        && (isNone(bk.inp()) || inAllInput(bk.inp()));
  }

  private boolean readsFollowWrite(Proc p, int d) {
    boolean written = p.disksWritten().contains(state.base().disks().get(d));
    return (!written || (isBalloting(p) && p.disk().get(d).equals(state.dblock(p))))
        && (!isBalloting(p) || written || !any(p.blocksRead(), read -> read.disk() == d))
        && !hasReadBlock(p, d, bk -> bk.mbal().equals(p.ballot()));
  }

  private boolean agreesWithPhase(Proc p) {
    Block dblock = state.dblock(p);
    if (p.phase() == 0) {
      return p.blocksRead().isEmpty();
    }
    return dblock.mbal().equals(p.ballot())
        && forEveryDisk(d -> !hasReadBlock(p, d, bk -> atLeast(bk.mbal(), dblock.mbal())))
        && (p.phase() == 1 || dblock.bal().equals(dblock.mbal()));
  }

  /** Of two processes that have read each other on a disk, one has seen the other's block. */
  private boolean hInv3() {
    return all(procs, p -> all(procs, q -> forEveryDisk(d -> oneSawTheOther(p, q, d))));
  }

  private boolean oneSawTheOther(Proc p, Proc q, int d) {
    return !(isBalloting(p) && isBalloting(q) && hasRead(p, d, q) && hasRead(q, d, p))
        || hasReadBlock(p, d, state.dblock(q)::equals)
        || hasReadBlock(q, d, state.dblock(p)::equals);
  }

  private boolean hInv4() {
    return all(procs, this::ballotsAreOrdered);
  }

  private boolean ballotsAreOrdered(Proc p) {
    Block own = state.dblock(p);
    List<Block> blocks = blocksOf(p);
    IntPredicate ahead =
        d -> p.disk().get(d).mbal().isAbove(own.mbal()) || p.disk().get(d).bal().isAbove(own.bal());
    return (p.phase() == 0
            || (all(blocks, bk -> atLeast(own.mbal(), bk.bal())) && !forSomeMajority(ahead)))
        && (p.phase() != 1 || all(blocks, bk -> own.mbal().isAbove(bk.bal())))
        && (p.phase() < 2 || forSomeMajority(d -> p.disk().get(d).mbal().equals(own.bal())))
        && all(blocks, bk -> forSomeMajority(d -> atLeast(p.disk().get(d).mbal(), bk.bal())));
  }

  /** A process in phase 2 has the value of every later ballot, or is bound to abort. */
  private boolean hInv5() {
    return all(
        procs,
        p ->
            p.phase() != 2
                || maxBalInp(state.dblock(p).bal(), state.dblock(p).inp())
                || any(procs, q -> forSomeMajority(d -> blocksUnseen(q, p, d))));
  }

  private boolean blocksUnseen(Proc q, Proc p, int d) {
    return q.disk().get(d).mbal().isAbove(state.dblock(p).bal()) && !hasRead(p, d, q);
  }

  private boolean hInv6() {
    return (isNone(state.chosen()) || valueChosen(state.chosen()))
        && all(procs, p -> isNone(p.output()) || p.output().equals(state.chosen()));
  }

  private boolean valueChosen(Value v) {
    return any(
        procs,
        owner ->
            maxBalInp(owner.ballot(), v)
                && any(procs, p -> forSomeMajority(d -> cannotBeMissed(owner.ballot(), p, d))));
  }

  private boolean cannotBeMissed(Ballot b, Proc p, int d) {
    return atLeast(p.disk().get(d).bal(), b)
        && all(
            procs,
            q ->
                !(q.phase() == 1 && atLeast(state.dblock(q).mbal(), b) && hasRead(q, d, p))
                    || hasReadBlock(q, d, bk -> atLeast(bk.bal(), b)));
  }

  private boolean maxBalInp(Ballot b, Value v) {
    return all(allBlocks, bk -> !atLeast(bk.bal(), b) || bk.inp().equals(v));
  }

  private List<Block> blocksOf(Proc p) {
    List<Block> blocks = new ArrayList<>(p.disk());
    blocks.add(state.dblock(p));
    for (Proc q : procs) {
      for (Read read : q.blocksRead()) {
        for (Block block : read.blocks()) {
          if (block.mbal().equals(p.ballot())) {
            blocks.add(block);
          }
        }
      }
    }
    return blocks;
  }

  /** One answer covers every other process. */
  private static boolean hasRead(Proc p, int d, Proc q) {
    return any(p.blocksRead(), read -> read.disk() == d) && !p.ballot().equals(q.ballot());
  }

  private static boolean hasReadBlock(Proc p, int d, Predicate<Block> test) {
    return any(p.blocksRead(), read -> read.disk() == d && any(read.blocks(), test));
  }

  private static boolean isBalloting(Proc p) {
    return p.phase() == 1 || p.phase() == 2;
  }

  private boolean inAllInput(Value v) {
    return any(procs, p -> p.input().equals(v));
  }

  private boolean isInput(Value v) {
    return v.version() == state.base().version() + 1;
  }

  private boolean isInputOrNone(Value v) {
    return isInput(v) || isNone(v);
  }

  private static boolean isNone(Value v) {
    return v.equals(Value.NONE);
  }

  private static boolean atLeast(Ballot a, Ballot b) {
    return !b.isAbove(a);
  }

  private boolean forSomeMajority(IntPredicate test) {
    return 2 * countDisks(test) > state.diskCount();
  }

  private boolean forEveryDisk(IntPredicate test) {
    return countDisks(test) == state.diskCount();
  }

  private int countDisks(IntPredicate test) {
    int count = 0;
    for (int d = 0; d < state.diskCount(); d++) {
      count += test.test(d) ? 1 : 0;
    }
    return count;
  }

  private static <T> boolean all(List<T> items, Predicate<T> test) {
    return !any(items, test.negate());
  }

  private static <T> boolean any(List<T> items, Predicate<T> test) {
    for (int i = 0; i < items.size(); i++) {
      if (test.test(items.get(i))) {
        return true;
      }
    }
    return false;
  }
}
