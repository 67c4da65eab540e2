package dev.curia.replication.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.Ids;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnknownCommandException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.store.Access;
import dev.curia.replication.store.Moment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs batches on the state machine. The proposer too runs what it decodes from the batch, so all
 * replicas run the very same command.
 */
final class Applier<C, V, R> {
  private final Program<C, V, R> program;
  private final Answers answers;
  private final int[] slotsAhead = new int[64];
  private Image<V> image = new Image<>();
  private long itemsRun;

  /** Whether the batch in hand is held to the codec rules of version 2. */
  private boolean strict;

  Applier(Program<C, V, R> program, Answers answers) {
    this.program = program;
    this.answers = answers;
  }

  Image<V> image() {
    return image;
  }

  /** A count, which only grows, of the commands that have run in this process. */
  long itemsRun() {
    return itemsRun;
  }

  void replace(Image<V> next, Moment moment) {
    image = next;
    program.machine().restored(view(Keys.all(), moment));
  }

  /** Starts to encode the state as it is now. */
  ImageWriter<V> writer(Checkpoint header, Consumer<Encoder> sink, int chunkBytes) {
    return new ImageWriter<>(image, program.values(), new Chunks(header, sink), chunkBytes);
  }

  /** Starts to digest the state as it is now. */
  ImageDigest digest() {
    return new ImageDigest(image, program.values());
  }

  StateView<V> view(Keys keys, Moment moment) {
    return new Access<>(image.values(), keys, moment, 0, true);
  }

  /** Runs the items, and answers each if this replica has their completions. */
  void run(Epoch epoch, Command command, Decoder items, @Nullable List<Completion<R>> completions) {
    SplittableRandom nonces = new SplittableRandom(command.time() ^ Long.reverse(command.id()));
    Moment time = Batch.timeOf(items, command.time(), epoch.version());
    strict = epoch.version().curia() > 1;
    List<Item<C>> ahead = new ArrayList<>();
    int index = 0;
    int reached = 0;
    try {
      while (items.remaining() > 0) {
        ahead.clear();
        while (items.remaining() > 0 && ahead.size() < slotsAhead.length) {
          reached = index + ahead.size();
          ahead.add(Item.decode(items, program, strict));
        }
        prefetch(ahead);
        for (Item<C> item : ahead) {
          reached = index;
          itemsRun++;
          run(item, time, nonces.nextLong(), completions == null ? null : completions.get(index));
          index++;
        }
      }
    } catch (UnknownCommandException unknown) {
      abandon(completions, index, unknown);
      throw Context.stop(
          "cannot run command %d of batch %s in epoch %d: %s. Start a release of the program that knows it"
              .formatted(
                  reached + 1, Ids.toString(command.id()), epoch.number(), unknown.getMessage()));
    } catch (Error fatal) {
      abandon(completions, index, fatal);
      throw fatal;
    }
  }

  private void abandon(@Nullable List<Completion<R>> completions, int from, Throwable cause) {
    if (completions != null) {
      RuntimeException unknown = new UnknownOutcomeException("this replica met " + cause);
      completions.listIterator(from).forEachRemaining(left -> answers.fail(left, unknown));
    }
  }

  /** Has the store fetch the keys of a few items from memory together. */
  private void prefetch(List<Item<C>> ahead) {
    int hinted = 0;
    for (Item<C> item : ahead) {
      // The slot of a key without a tag is its hash.
      int[] slots = item.keys().writtenSlots();
      if (slots.length > 0) {
        slotsAhead[hinted++] = slots[0];
      }
    }
    if (hinted > 1) {
      image.values().prefetch(slotsAhead, hinted, value -> 0);
    }
  }

  private void run(Item<C> item, Moment time, long nonce, @Nullable Completion<R> completion) {
    try {
      Key session = item.session();
      if (session == null) {
        answer(completion, apply(item, time, nonce, completion != null, null));
      } else if (item.kind() == Batch.END_SESSION) {
        image.sessions().remove(session);
        answer(completion, null);
      } else {
        answer(completion, runInSession(session, item, time, nonce));
      }
    } catch (CommandFailedException e) {
      if (completion != null) {
        answers.fail(completion, e);
      }
    }
  }

  /** The end of a session has no result, and its completion asks for none. */
  @SuppressWarnings("NullAway")
  private void answer(@Nullable Completion<R> completion, @Nullable R result) {
    if (completion != null) {
      answers.succeed(completion, result);
    }
  }

  private R runInSession(Key key, Item<C> item, Moment time, long nonce) {
    long sequence = item.sequence();
    Session last = image.sessions().get(key);
    if (last != null && sequence <= last.sequence()) {
      return repeat(last, sequence);
    }
    try {
      Encoder encoded = new Encoder();
      R result = apply(item, time, nonce, true, encoded);
      image.sessions().put(key, new Session(sequence, false, encoded.toBytes()));
      return result;
    } catch (CommandFailedException e) {
      // Only the type is kept: the JVM may leave out a message on one replica and not on another.
      String type = Objects.requireNonNullElse(e.getCause(), e).getClass().getName();
      image.sessions().put(key, new Session(sequence, true, type.getBytes(UTF_8)));
      throw e;
    }
  }

  private R repeat(Session last, long sequence) {
    if (sequence < last.sequence()) {
      throw new CommandFailedException(
          "command " + sequence + " was not run now, since its session is at " + last.sequence());
    }
    if (last.failed()) {
      throw new CommandFailedException(new String(last.outcome(), UTF_8));
    }
    try {
      return program.results().decode(new Decoder(last.outcome()));
    } catch (RuntimeException e) {
      throw new CommandFailedException(e);
    }
  }

  private R apply(
      Item<C> item, Moment time, long nonce, boolean wanted, @Nullable Encoder encoded) {
    C command = Objects.requireNonNull(item.command());
    Access<V> access = new Access<>(image.values(), item.keys(), time, nonce, wanted);
    try {
      R result = program.machine().apply(command, access);
      if (encoded != null) {
        program.results().encode(result, encoded);
      }
      if (strict && !program.values().isLossless()) {
        access.reread(program.values());
      }
      return result;
    } catch (UnknownCommandException unknown) {
      throw unknown;
    } catch (Exception e) {
      access.undo();
      throw new CommandFailedException(e);
    }
  }
}
