package dev.curia.diskpaxos.simulation;

import dev.curia.diskpaxos.synod.Ballot;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Synod;
import dev.curia.diskpaxos.synod.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * The variables of HDiskSynod for the instance that follows {@code base}, as an immutable state.
 * docs/disk-paxos.md gives the mapping. Disks are numbered by their place in {@code base.disks()}.
 */
record Instance(Value base, List<Proc> procs, Value chosen) {
  /**
   * One ballot, which is a process of the specification.
   *
   * @param disk for each disk, this ballot's last block that was merged into it
   */
  record Proc(Ballot ballot, Value input, Synod synod, List<Block> disk, List<Read> blocksRead) {
    int phase() {
      return synod.phase();
    }

    Value output() {
      return phase() == 3 ? synod.dblock().inp() : Value.NONE;
    }

    Set<Long> disksWritten() {
      return phase() == 0 ? Set.of() : synod.answered();
    }
  }

  /** The other ballots' blocks behind one answer. A ballot with none was read as InitDB. */
  record Read(int disk, List<Block> blocks) {}

  static Instance after(Value base) {
    return new Instance(base, List.of(), Value.NONE);
  }

  int diskCount() {
    return base.disks().size();
  }

  Block initDb() {
    return Block.after(base);
  }

  Block dblock(Proc p) {
    return p.phase() == 0 ? initDb() : p.synod.dblock();
  }

  Proc proc(Ballot ballot) {
    for (Proc p : procs) {
      if (p.ballot.equals(ballot)) {
        return p;
      }
    }
    throw new AssertionError("no process has ballot " + ballot);
  }

  /** The actions EndPhase0 and StartBallot. */
  Instance start(Synod synod) {
    List<Block> blank = Collections.nCopies(diskCount(), initDb());
    List<Proc> next = new ArrayList<>(procs);
    next.add(new Proc(synod.dblock().mbal(), synod.input(), synod, blank, List.of()));
    return new Instance(base, next, chosen);
  }

  /** The action Phase1or2Write, which here may also come late, even after Fail. */
  Instance write(long diskId, Block block) {
    int d = base.disks().indexOf(diskId);
    if (d < 0) {
      return this;
    }
    Proc p = proc(block.mbal());
    List<Block> disk = new ArrayList<>(p.disk);
    disk.set(d, disk.get(d).join(block));
    return with(new Proc(p.ballot, p.input, p.synod, disk, p.blocksRead), chosen);
  }

  /** Phase1or2Read of every other process, and then EndPhase1or2 or Fail if the code takes it. */
  Instance read(Ballot ballot, long diskId, List<Block> blocks, Block join) {
    Proc p = proc(ballot);
    Synod next = p.synod.receive(diskId, join);
    List<Read> reads = new ArrayList<>();
    if (next.phase() == p.phase()) {
      reads.addAll(p.blocksRead);
      if (next.answered().contains(diskId)) {
        reads.add(new Read(base.disks().indexOf(diskId), ofOthers(ballot, blocks)));
      }
    }
    Proc after = new Proc(ballot, p.input, next.phase() == 0 ? Synod.START : next, p.disk, reads);
    return with(after, chosen.equals(Value.NONE) ? after.output() : chosen);
  }

  /** The action Fail. The ballot never leaves phase 0 again. */
  Instance fail(Ballot ballot) {
    Proc p = proc(ballot);
    return with(new Proc(ballot, p.input, Synod.START, p.disk, List.of()), chosen);
  }

  private List<Block> ofOthers(Ballot own, List<Block> blocks) {
    List<Block> others = new ArrayList<>();
    for (Block block : blocks) {
      boolean past = block.instance() <= base.version();
      boolean initDb = block.mbal().isNone() && block.base().equals(base);
      if (!past && !initDb && !block.mbal().equals(own)) {
        others.add(block);
      }
    }
    return others;
  }

  private Instance with(Proc changed, Value newChosen) {
    List<Proc> next = new ArrayList<>(procs);
    next.replaceAll(p -> p.ballot.equals(changed.ballot) ? changed : p);
    return new Instance(base, next, newChosen);
  }
}
