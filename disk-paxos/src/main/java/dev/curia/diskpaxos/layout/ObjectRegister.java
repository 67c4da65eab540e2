package dev.curia.diskpaxos.layout;

import dev.curia.diskpaxos.synod.Block;
import java.nio.ByteBuffer;

/**
 * A register in one object, which needs no seats because the store writes conditionally. Its block
 * only grows, so an old ETag never returns, and a late or repeated PUT does no harm.
 */
public final class ObjectRegister implements StoredRegister {
  private static final int MAX_PUTS = 8;

  private final Frames frames;
  private final int register;

  public ObjectRegister(long disk, int register) {
    this.frames = new Frames(disk);
    this.register = register;
  }

  public ByteBuffer format(Block initial) {
    return Cells.seal(frames, register, initial);
  }

  @Override
  public Step read() {
    return merge(Block.NONE, false);
  }

  @Override
  public Step merge(Block block, boolean urgent) {
    return tryMerge(block, MAX_PUTS);
  }

  private Step tryMerge(Block block, int putsLeft) {
    return new Step.Get(fetched -> {
      Block stored = Cells.join(frames, register, 1, fetched.frame());
      if (stored == null) {
        return new Step.Refused(DAMAGED);
      }
      Block join = stored.join(block);
      if (join.equals(stored)) {
        return new Step.Done(stored);
      }
      if (putsLeft == 0) {
        return new Step.Refused("refused " + MAX_PUTS + " conditional writes in a row");
      }
      return new Step.Put(
          Cells.seal(frames, register, join),
          fetched.etag(),
          written -> written ? new Step.Done(join) : tryMerge(block, putsLeft - 1));
    });
  }

  @Override
  public Step leave() {
    return new Step.Done(Block.NONE);
  }

  @Override
  public int takenSeats() {
    return 0;
  }
}
