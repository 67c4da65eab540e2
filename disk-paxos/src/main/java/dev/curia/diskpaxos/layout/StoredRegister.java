package dev.curia.diskpaxos.layout;

import dev.curia.diskpaxos.synod.Block;

/** One register on one disk. Its join never goes down, which is all that Synod asks of it. */
public interface StoredRegister {
  /** Why a disk with a torn, rotten or zeroed cell is refused. */
  String DAMAGED = "damaged";

  /** Ends with a join that covers every merge that finished before this began. */
  Step read();

  /** Makes the block part of the join, and only then reads. */
  Step merge(Block block, boolean urgent);

  /** Gives back whatever merging borrowed. */
  Step leave();

  /** As of the last read. */
  int takenSeats();
}
