package dev.curia.redis.stream;

import static dev.curia.redis.stream.ConsumerGroup.UNKNOWN;

import dev.curia.redis.collection.Tree;
import dev.curia.replication.machine.Key;
import java.util.OptionalLong;

/**
 * A stream at one moment.
 *
 * @param lastId the highest id that it has ever had
 * @param maxDeletedId the highest id that XDEL has removed
 * @param entriesAdded how many entries it has ever had
 */
public record StreamState(
    Tree<StreamId, StreamEntry> entries,
    StreamId lastId,
    StreamId maxDeletedId,
    long entriesAdded,
    Tree<Key, ConsumerGroup> groups) {
  public static final StreamState EMPTY =
      new StreamState(new Tree<>(), StreamId.MIN, StreamId.MIN, 0, new Tree<>());

  /** With an entry whose id is above all that it has had. */
  public StreamState adding(StreamEntry entry) {
    return new StreamState(
        entries.with(entry), entry.key(), maxDeletedId, entriesAdded + 1, groups);
  }

  public StreamState deleting(StreamId id) {
    StreamId highest = id.isAfter(maxDeletedId) ? id : maxDeletedId;
    return new StreamState(entries.without(id), lastId, highest, entriesAdded, groups);
  }

  public StreamState withEntries(Tree<StreamId, StreamEntry> others) {
    return new StreamState(others, lastId, maxDeletedId, entriesAdded, groups);
  }

  public StreamState withCounts(StreamId last, StreamId maxDeleted, long added) {
    return new StreamState(entries, last, maxDeleted, added, groups);
  }

  public StreamState withGroups(Tree<Key, ConsumerGroup> others) {
    return new StreamState(entries, lastId, maxDeletedId, entriesAdded, others);
  }

  /** The id of the first entry, or 0-0. */
  public StreamId firstId() {
    return entries.size() == 0 ? StreamId.MIN : entries.at(0).key();
  }

  /** The number of entries after this id. */
  public int countAfter(StreamId id) {
    return entries.size() - entries.countBelow(id, true);
  }

  /** A group's count of entries read, once it has been given its next entry, which has this id. */
  public long entriesReadAfter(ConsumerGroup group, StreamId id) {
    return isCounted(group) && !firstId().isAfter(group.lastId())
        ? group.entriesRead() + 1
        : countUpTo(id);
  }

  /** How many entries the group has yet to be given, if that can be told. */
  public OptionalLong lag(ConsumerGroup group) {
    if (entries.size() == 0
        || (firstId().isAfter(group.lastId()) && firstId().isAfter(maxDeletedId))) {
      return OptionalLong.of(entries.size());
    }
    long read = isCounted(group) ? group.entriesRead() : countUpTo(group.lastId());
    return read == UNKNOWN ? OptionalLong.empty() : OptionalLong.of(entriesAdded - read);
  }

  /** Whether the group's count is known, and no entry ahead of it has been deleted. */
  private boolean isCounted(ConsumerGroup group) {
    return group.entriesRead() != UNKNOWN
        && (maxDeletedId.equals(StreamId.MIN) || group.lastId().isAfter(maxDeletedId));
  }

  /** How many entries there have ever been up to this id, which only the two ends can tell. */
  public long countUpTo(StreamId id) {
    if (entriesAdded == 0 || (entries.size() == 0 && !id.isAfter(lastId))) {
      return entriesAdded;
    } else if (!id.equals(StreamId.MIN) && maxDeletedId.isAfter(id)) {
      return UNKNOWN;
    } else if (id.equals(lastId)) {
      return entriesAdded;
    } else if (id.isAfter(firstId()) || !firstId().isAfter(maxDeletedId)) {
      return UNKNOWN;
    }
    return entriesAdded - entries.size() + (id.equals(firstId()) ? 1 : 0);
  }

  public long bytes() {
    return entries.bytes() + groups.bytes();
  }
}
