package dev.curia.diskpaxos.synod;

/**
 * A Disk Synod block for the instance after {@code base}. It carries that decision, so no log is
 * kept. {@code inp} is {@link Value#NONE} exactly when {@code bal} is {@link Ballot#NONE}.
 */
public record Block(Value base, Ballot mbal, Ballot bal, Value inp) {
  public static final Block NONE = after(Value.NONE);

  /** The specification's InitDB, in the instance that follows a decision. */
  public static Block after(Value decision) {
    return new Block(decision, Ballot.NONE, Ballot.NONE, Value.NONE);
  }

  public long instance() {
    return base.version() + 1;
  }

  /** Keeps all that Synod uses of two blocks: the highest mbal, and the highest bal's inp. */
  public Block join(Block other) {
    if (instance() != other.instance()) {
      return instance() > other.instance() ? this : other;
    }
    Block accepted = other.bal.isAbove(bal) ? other : this;
    return new Block(
        base, other.mbal.isAbove(mbal) ? other.mbal : mbal, accepted.bal, accepted.inp);
  }

  /** Whether reading this block ends the ballot of the process whose block is {@code own}. */
  boolean outranks(Block own) {
    return instance() > own.instance() || (instance() == own.instance() && mbal.isAbove(own.mbal));
  }
}
