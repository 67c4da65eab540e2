package dev.curia.replication.caesar.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A set of ids that holds, for each proposer, every seq below some end. Immutable. */
public final class Deps {
  /** No ids. */
  public static final Deps EMPTY = new Deps(new long[0]);

  private final long[] ends;

  private Deps(long[] ends) {
    this.ends = ends;
  }

  /** The set with these ends. It takes over the array. */
  public static Deps of(long... ends) {
    return new Deps(ends);
  }

  /** The first seq of the proposer that is not in the set. */
  public long end(int proposer) {
    return proposer < ends.length ? ends[proposer] : 0;
  }

  /** Whether the id is in the set. */
  public boolean contains(long id) {
    return Ids.seq(id) < end(Ids.proposer(id));
  }

  /** The smallest such set that also holds the id. */
  public Deps with(long id) {
    if (contains(id)) {
      return this;
    }
    long[] grown = Arrays.copyOf(ends, Math.max(ends.length, Ids.proposer(id) + 1));
    grown[Ids.proposer(id)] = Ids.seq(id) + 1;
    return new Deps(grown);
  }

  /** The ids of both sets. */
  public Deps union(Deps other) {
    if (other.covers(this)) {
      return other;
    }
    long[] merged = new long[Math.max(ends.length, other.ends.length)];
    for (int proposer = 0; proposer < merged.length; proposer++) {
      merged[proposer] = Math.max(end(proposer), other.end(proposer));
    }
    return new Deps(merged);
  }

  /** Whether this set holds all of the other. */
  public boolean covers(Deps other) {
    for (int proposer = 0; proposer < other.ends.length; proposer++) {
      if (end(proposer) < other.ends[proposer]) {
        return false;
      }
    }
    return true;
  }

  /** Writes the set. */
  public void encode(Encoder out) {
    out.int8(ends.length);
    for (long end : ends) {
      out.varint(end);
    }
  }

  /** Reads a set. */
  public static Deps decode(Decoder in) {
    int size = in.int8();
    if (size > Ids.MAX_REPLICAS) {
      throw new MalformedException("deps of " + size + " replicas");
    }
    long[] ends = new long[size];
    for (int proposer = 0; proposer < size; proposer++) {
      ends[proposer] = in.varint();
    }
    return new Deps(ends);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Deps deps && covers(deps) && deps.covers(this);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(Arrays.stream(ends).sum());
  }

  @Override
  public String toString() {
    return Arrays.toString(ends);
  }
}
