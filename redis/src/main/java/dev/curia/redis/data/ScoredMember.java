package dev.curia.redis.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A member of a sorted set, which is also its own node in the {@link RankTree}. */
public final class ScoredMember extends Member {
  final double score;
  @Nullable ScoredMember left;
  @Nullable ScoredMember right;
  int subtreeSize;

  ScoredMember(byte[] name, double score) {
    super(name);
    this.score = score;
  }

  ScoredMember(ScoredMember other, double score) {
    super(other);
    this.score = score;
  }

  public double score() {
    return score;
  }

  boolean precedes(ScoredMember other) {
    return score < other.score
        || (score == other.score && Arrays.compareUnsigned(name(), other.name()) < 0);
  }
}
