package dev.curia.replication.apply;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.model.CommandName;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.store.UnwritableValueException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the command that kills this replica, and passes over those that the operator has named.
 *
 * <p>A process that runs out of memory or is killed can say nothing, so each command is noted in
 * the {@link Platform.Trail} before it runs. One death proves nothing, since a kill under load
 * often falls inside some command. After a second in the same command, the replica stops short of
 * it.
 */
public final class Suspects {
  // The slots of the trail. A name takes four, and the number 0 in its last means none.
  private static final int RUNNING = 0;
  private static final int SUSPECT = 4;
  private static final int NUMBER = 3;
  private static final int DEATHS = 8;
  private static final int HEAP = 9;

  private static final int SHOWN_BYTES = 100;

  private final Context context;
  private final Platform.Trail trail;
  private final Set<CommandName> skipped;
  private @Nullable CommandName suspect;
  private boolean hasSkipped;

  Suspects(Context context) {
    this.context = context;
    this.trail = context.platform().trail();
    this.skipped = context.settings().skipped();
    CommandName running = read(RUNNING);
    suspect = read(SUSPECT);
    if (running != null) {
      trail.set(DEATHS, running.equals(suspect) ? trail.get(DEATHS) + 1 : 1);
      suspect = running;
      write(SUSPECT, running);
      leave();
    }
    if (trail.get(HEAP) != context.settings().capacity().heapBytes()) {
      trail.set(HEAP, context.settings().capacity().heapBytes());
      trail.set(DEATHS, Math.min(1, trail.get(DEATHS)));
    }
  }

  private @Nullable CommandName read(int slot) {
    int number = (int) trail.get(slot + NUMBER);
    return number == 0
        ? null
        : new CommandName((int) trail.get(slot), trail.get(slot + 1), trail.get(slot + 2), number);
  }

  private void write(int slot, CommandName name) {
    trail.set(slot, name.cluster());
    trail.set(slot + 1, name.epoch());
    trail.set(slot + 2, name.batch());
    trail.set(slot + NUMBER, name.number());
  }

  /** Notes the command whose turn it is to be decoded or to run. */
  void enter(CommandName name) {
    write(RUNNING, name);
  }

  /** Notes that no command is running. */
  void leave() {
    trail.set(RUNNING + NUMBER, 0);
  }

  /** Tells whether the command, whose item comes next, is to be decoded and run. */
  boolean admits(CommandName name, Decoder items) {
    if (!skipped.isEmpty() && skipped.contains(name)) {
      hasSkipped = true;
      context.report(Event.WARNING, "skipped command " + name + excerpt(items) + ", as told");
      return false;
    } else if (!name.equals(suspect)) {
      return true;
    } else if (trail.get(DEATHS) > 1) {
      throw Context.stop(
          "this replica has died twice while it ran command %s%s. %s To try it again instead, change the heap or delete %s"
              .formatted(
                  name,
                  excerpt(items),
                  advice(name.toString()),
                  context.platform().volume().path(Platform.Trail.FILE)));
    }
    context.report(
        Event.WARNING,
        "this replica ended while it ran command %s%s; trying it again"
            .formatted(name, excerpt(items)));
    return true;
  }

  /** The command has run, so it is no suspect. */
  void survived(CommandName name) {
    if (name.equals(suspect)) {
      suspect = null;
      trail.set(SUSPECT + NUMBER, 0);
    }
  }

  /** Whether a command was skipped since the last call, so that a checkpoint should follow. */
  public boolean takeSkipped() {
    boolean had = hasSkipped;
    hasSkipped = false;
    return had;
  }

  private static String excerpt(Decoder items) {
    int length = Math.min(items.remaining(), SHOWN_BYTES);
    String text = new String(items.array(), items.skip(0), length, ISO_8859_1);
    return " ('" + text.replaceAll("[^!-~]+", " ").strip() + "...')";
  }

  private static String advice(String name) {
    return "To go on without it, stop all replicas and start each with --skip %s, or Builder.skip in a program."
        .formatted(name);
  }

  /** What stops a replica at a command that threw what no command may. */
  static UncheckedIOException stop(CommandName name, Throwable cause) {
    String why =
        "command %s threw %s. %s".formatted(name, describe(cause), advice(name.toString()));
    return new UncheckedIOException(why, new IOException(why, cause));
  }

  /** What stops a replica whose state cannot be written down. */
  public static RuntimeException stop(RuntimeException failure) {
    if (failure instanceof UnwritableValueException bad && !bad.author().isEmpty()) {
      return Context.stop(
          "%s. It is from command %s. %s"
              .formatted(bad.getMessage(), bad.author(), advice(bad.author())));
    }
    return new IllegalStateException("the codec cannot write a stored value: " + failure, failure);
  }

  /** A message of the user's own might throw again. */
  private static String describe(Throwable cause) {
    return cause instanceof VirtualMachineError ? cause.toString() : cause.getClass().getName();
  }
}
