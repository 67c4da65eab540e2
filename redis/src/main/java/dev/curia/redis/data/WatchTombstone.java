package dev.curia.redis.data;

/**
 * Holds the mark of a watched key that has no value. Commands do not see it, and any write replaces
 * it, so deleting a key needs no tombstone.
 */
final class WatchTombstone extends Value {
  @Override
  public String type() {
    return "none";
  }

  @Override
  public long bytes() {
    return 0;
  }

  @Override
  public long heapBytes() {
    return 0;
  }

  @Override
  Value copy(Changes changes) {
    return new WatchTombstone();
  }
}
