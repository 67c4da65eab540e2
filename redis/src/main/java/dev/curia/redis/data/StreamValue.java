package dev.curia.redis.data;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.collection.Tree;
import dev.curia.redis.stream.ConsumerGroup;
import dev.curia.redis.stream.StreamId;
import dev.curia.redis.stream.StreamState;
import org.jspecify.annotations.Nullable;

/**
 * A stream, which unlike other collections may be empty. Its state is immutable, so a change is
 * taken back, and a checkpoint kept, by holding on to the one before.
 */
public final class StreamValue extends CollectionValue {
  private static final int EMPTY_BYTES = 128;

  /** To copy one node on the path to a change. */
  private static final int NODE_COST = 15;

  /** What the old state keeps of a changed path, on average. */
  private static final int CHANGE_BYTES = 96;

  private StreamState state = StreamState.EMPTY;

  StreamValue(Changes changes) {
    super(changes, EMPTY_BYTES);
  }

  /** The present state. Reach into its trees through this value, which charges for that. */
  public StreamState state() {
    return state;
  }

  @Override
  public int size() {
    return state.entries().size();
  }

  public <K extends Comparable<K>, T extends Tree.Element<K>> T at(Tree<K, T> tree, int rank) {
    changes.budget.spend(Cost.MEMBER + 4L * levels(tree));
    return tree.at(rank);
  }

  public <K extends Comparable<K>, T extends Tree.Element<K>> @Nullable T find(
      Tree<K, T> tree, K key) {
    changes.budget.spend(searchCost(tree));
    return tree.find(key);
  }

  /** The rank at which the id is or would be, or the one just past it. */
  public int rank(Tree<StreamId, ?> tree, StreamId id, boolean pastIt) {
    changes.budget.spend(searchCost(tree));
    return tree.countBelow(id, pastIt);
  }

  private static long searchCost(Tree<?, ?> tree) {
    return Cost.MEMBER + (long) Cost.COMPARISON * levels(tree);
  }

  private static int levels(Tree<?, ?> tree) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(tree.size());
  }

  /** Takes a state that differs by one entry, a trim, or its counts. */
  public void update(StreamState next) {
    update(next, levels(state.entries()));
  }

  /** Adds a group, or takes one that differs by one consumer or one delivery. */
  public void update(ConsumerGroup group) {
    update(
        state.withGroups(state.groups().with(group)),
        levels(state.groups()) + 2 * (levels(group.pending()) + levels(group.consumers())));
  }

  private void update(StreamState next, int levels) {
    changes.budget.spend(Cost.CHANGE + (long) (Cost.COMPARISON + NODE_COST) * levels);
    changes.budget.keep(CHANGE_BYTES + Math.max(0, next.bytes() - state.bytes()));
    if (needsUndo()) {
      StreamState old = state;
      changes.onUndo(() -> take(old));
      savedIn = changes.request;
    }
    take(next);
  }

  void take(StreamState next) {
    state = next;
    bytes = EMPTY_BYTES + next.bytes();
  }

  @Override
  public boolean isVoid() {
    return false;
  }

  @Override
  public String type() {
    return "stream";
  }

  @Override
  Value copy(Changes into) {
    StreamValue copy = new StreamValue(into);
    copy.update(state);
    return copy;
  }
}
