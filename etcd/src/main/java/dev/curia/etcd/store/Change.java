package dev.curia.etcd.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.replication.server.Room;
import org.jspecify.annotations.Nullable;

/** What one key became at one revision. */
public final class Change {
  private static final int OBJECT_BYTES = 128;

  public final long revision;

  /** Places it in the store, and orders the changes of one revision. */
  final long serial;

  public final long created;

  /** The number of puts since the key was created, or 0 for a deletion. */
  public final long version;

  public final long lease;
  public final byte[] value;

  /** All changes of a key come to share one array. */
  private byte[] key;

  /** The key's change before this one, until that is compacted. */
  @Nullable Change previous;

  /** Whether compaction has taken it out of the store. */
  boolean isDropped;

  Change(
      byte[] key,
      long revision,
      long serial,
      long created,
      long version,
      long lease,
      byte[] value) {
    this.key = key;
    this.revision = revision;
    this.serial = serial;
    this.created = created;
    this.version = version;
    this.lease = lease;
    this.value = value;
  }

  public byte[] key() {
    return key;
  }

  void shareKey(byte[] equal) {
    key = equal;
  }

  public boolean isDeletion() {
    return version == 0;
  }

  /** What the key held at the end of the revision before, if it existed and that is still kept. */
  public @Nullable Change before() {
    Change earlier = previous;
    while (earlier != null && earlier.revision == revision) {
      earlier = earlier.previous;
    }
    return earlier == null || earlier.isDeletion() ? null : earlier;
  }

  static long heapBytes(int keyLength, int valueLength) {
    return OBJECT_BYTES
        + keyLength
        + Room.paddingBytes(keyLength)
        + valueLength
        + Room.paddingBytes(valueLength);
  }

  long heapBytes() {
    return heapBytes(key.length, value.length);
  }

  /** As a client is told of it. The message shares this change's arrays. */
  public KeyValue toMessage(boolean withValue) {
    return KeyValue.newBuilder()
        .setKey(UnsafeByteOperations.unsafeWrap(key))
        .setCreateRevision(created)
        .setModRevision(revision)
        .setVersion(version)
        .setLease(lease)
        .setValue(withValue ? UnsafeByteOperations.unsafeWrap(value) : ByteString.EMPTY)
        .build();
  }
}
