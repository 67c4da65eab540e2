package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.BrokenInvariantException;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Times;
import org.jspecify.annotations.Nullable;

/**
 * Checks what GraphInvariant is for: no command runs after a conflicting one that is decided above
 * it. It shares no state with the code that orders commands.
 *
 * <p>It is exact for barriers and checkpoints. Of single slots it remembers only the recent ones,
 * which is where a missing dependency would show.
 */
final class OrderCheck {
  private static final int REMEMBERED_SLOTS = 256;

  private final Uses reads = new Uses();
  private final Uses writes = new Uses();
  private @Nullable Command highest;
  private @Nullable Command barrier;

  /** The highest command that has used each of some slots. */
  private static final class Uses {
    private final int[] slots = new int[REMEMBERED_SLOTS];
    private final @Nullable Command[] commands = new Command[REMEMBERED_SLOTS];

    @Nullable Command of(int slot) {
      int index = slot & (REMEMBERED_SLOTS - 1);
      return slots[index] == slot ? commands[index] : null;
    }

    void note(int slot, Command command) {
      int index = slot & (REMEMBERED_SLOTS - 1);
      commands[index] = higher(of(slot), command);
      slots[index] = slot;
    }
  }

  void running(Command command, Horizon horizon) {
    if (Times.below(command.time(), command.id, horizon.time(), horizon.barrier())) {
      throw new BrokenInvariantException(
          "GraphInvariant", command.id, "it is decided below the last checkpoint");
    }
    Footprint footprint = command.body().footprint();
    requireAbove(command, footprint.isAll() ? highest : barrier);
    for (int slot : footprint.read) {
      requireAbove(command, writes.of(slot));
      reads.note(slot, command);
    }
    for (int slot : footprint.written) {
      requireAbove(command, writes.of(slot));
      requireAbove(command, reads.of(slot));
      writes.note(slot, command);
    }
    highest = higher(highest, command);
    barrier = footprint.isAll() ? command : barrier;
  }

  private static void requireAbove(Command command, @Nullable Command earlier) {
    if (earlier != null && Command.BY_DECIDED_TIME.compare(command, earlier) < 0) {
      throw new BrokenInvariantException(
          "GraphInvariant",
          command.id,
          "it is decided below " + Ids.toString(earlier.id) + ", which has already run");
    }
  }

  private static Command higher(@Nullable Command first, Command second) {
    return first != null && Command.BY_DECIDED_TIME.compare(first, second) > 0 ? first : second;
  }
}
