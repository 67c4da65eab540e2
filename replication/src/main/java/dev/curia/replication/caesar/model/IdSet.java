package dev.curia.replication.caesar.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** A set of ids with gaps: a prefix for each proposer, and a few ids past it. Immutable. */
public final class IdSet {
  /** No ids. */
  public static final IdSet EMPTY = new IdSet(Deps.EMPTY, LongStream.empty());

  private final Deps prefix;
  private final long[] extras;

  public IdSet(Deps prefix, LongStream extras) {
    this.prefix = prefix;
    this.extras = extras.filter(id -> !prefix.contains(id)).sorted().distinct().toArray();
  }

  /** Whether the id is in the set. */
  public boolean contains(long id) {
    return prefix.contains(id) || Arrays.binarySearch(extras, id) >= 0;
  }

  /** The ids of both sets. */
  public IdSet union(IdSet other) {
    return new IdSet(
        prefix.union(other.prefix),
        LongStream.concat(Arrays.stream(extras), Arrays.stream(other.extras)));
  }

  public Deps prefix() {
    return prefix;
  }

  public void forEachExtra(LongConsumer action) {
    Arrays.stream(extras).forEach(action);
  }

  void encode(Encoder out) {
    prefix.encode(out);
    out.varint(extras.length);
    forEachExtra(out::varint);
  }

  static IdSet decode(Decoder in) {
    Deps prefix = Deps.decode(in);
    long[] extras = new long[in.count()];
    Arrays.setAll(extras, index -> in.varint());
    return new IdSet(prefix, Arrays.stream(extras));
  }

  @Override
  public String toString() {
    return prefix + "+" + Arrays.stream(extras).mapToObj(Ids::toString).toList();
  }
}
