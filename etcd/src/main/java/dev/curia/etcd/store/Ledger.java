package dev.curia.etcd.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.Fact;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.State;
import dev.curia.replication.server.Controls;
import dev.curia.replication.server.Room;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes to the library's store, and counts the memory that the entries and their indexes take. */
public final class Ledger {
  /**
   * The tag gives every entry but the leases one slot. So all writes are in one order, as revisions
   * need, and a read of this key waits for all that were acknowledged.
   */
  public static final Key ORDER = Key.of("{k}");

  private static final byte[] BLOCK_PREFIX = "{k}#".getBytes(UTF_8);
  private @Nullable State<Entry> state;
  private long bytes;
  private long entries;

  /** The command has less than all the room that is left, and needs more. */
  public static final class Shortage extends RuntimeException {
    private static final long serialVersionUID = 1;

    Shortage() {
      super(null, null, false, false);
    }
  }

  /** Gives it the state of the command in hand. */
  public void use(@Nullable State<Entry> current) {
    state = current;
  }

  private State<Entry> state() {
    return Objects.requireNonNull(state);
  }

  public long bytes() {
    return bytes;
  }

  public long entries() {
    return entries;
  }

  /** Call it before any change, since the indexes cannot take one back. */
  public void requireRoom(long wanted) {
    Controls<Entry> controls = Controls.of(state());
    Room room = controls.room();
    if (wanted > room.freeBytes() && !room.isExact()) {
      throw new Shortage();
    } else if (wanted > room.freeBytes()) {
      controls.noteRefusal();
      throw Refusal.NO_SPACE.exception();
    }
  }

  public void put(Fact.Builder fact) {
    Entry.Other entry = new Entry.Other(fact.build());
    count(entry, 1);
    count(state().put(keyOf(entry.fact()), entry), -1);
  }

  public void remove(Fact.Builder fact) {
    count(state().remove(keyOf(fact.build())), -1);
  }

  void add(Change change) {
    Key key = keyOf(change);
    if (state().edit(key) instanceof Block block) {
      block.add(change);
      bytes += change.heapBytes();
    } else {
      Block block = new Block();
      block.add(change);
      state().put(key, block);
      count(block, 1);
    }
    Controls.of(state()).noteStored(change.heapBytes());
  }

  void remove(Change change) {
    Key key = keyOf(change);
    Block block = (Block) Objects.requireNonNull(state().edit(key));
    block.remove(change);
    bytes -= change.heapBytes();
    if (block.changes().isEmpty()) {
      count(state().remove(key), -1);
    }
  }

  /** Counts an entry that is in the store, or with -1 one that has left it. */
  public void count(@Nullable Entry entry, int sign) {
    if (entry != null) {
      bytes += sign * entry.heapBytes();
      entries += sign;
    }
  }

  /** Counts memory of an index. */
  void charge(long indexBytes) {
    bytes += indexBytes;
  }

  /** A lease has a slot of its own, so that its renewals wait for no write. */
  public static Key keyOfLease(long id) {
    return Key.of("lease " + id);
  }

  private static Key keyOf(Change change) {
    return Key.wrap(
        new Encoder(16)
            .raw(BLOCK_PREFIX, 0, BLOCK_PREFIX.length)
            .int64(Block.numberOf(change))
            .toBytes());
  }

  private static Key keyOf(Fact fact) {
    return switch (fact.getFactCase()) {
      case LEASE -> keyOfLease(fact.getLease().getId());
      case USER -> Key.of("{k}user " + fact.getUser().getName());
      case ROLE -> Key.of("{k}role " + fact.getRole().getName());
      case AUTH -> Key.of("{k}auth");
      case MARKS, FACT_NOT_SET -> Key.of("{k}marks");
    };
  }
}
