package dev.curia.replication.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Completion;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.store.Access;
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

  Applier(Program<C, V, R> program, Answers answers) {
    this.program = program;
    this.answers = answers;
  }

  Image<V> image() {
    return image;
  }

  void replace(Image<V> next, long timeMicros) {
    image = next;
    program.machine().restored(view(Keys.all(), timeMicros));
  }

  /** Starts to encode the state as it is now. */
  ImageWriter<V> writer(Checkpoint header, Consumer<Encoder> sink, int chunkBytes) {
    return new ImageWriter<>(image, program.values(), new Chunks(header, sink), chunkBytes);
  }

  StateView<V> view(Keys keys, long nowMicros) {
    return new Access<>(image.values(), keys, nowMicros, 0, true);
  }

  /** Runs the items, and answers each if this replica has their completions. */
  void run(Command command, Decoder items, @Nullable List<Completion<R>> completions) {
    SplittableRandom nonces = new SplittableRandom(command.time() ^ Long.reverse(command.id()));
    int index = 0;
    try {
      while (items.remaining() > 0) {
        for (Item<C> item : readAhead(items)) {
          Completion<R> completion = completions == null ? null : completions.get(index);
          run(item, command.time(), nonces.nextLong(), completion);
          index++;
        }
      }
    } catch (Error fatal) {
      if (completions != null) {
        RuntimeException unknown = new UnknownOutcomeException("this replica met " + fatal);
        completions.listIterator(index).forEachRemaining(left -> answers.fail(left, unknown));
      }
      throw fatal;
    }
  }

  /** Decodes a few items, so that the store can fetch their keys from memory together. */
  private List<Item<C>> readAhead(Decoder items) {
    List<Item<C>> ahead = new ArrayList<>();
    int hinted = 0;
    while (items.remaining() > 0 && ahead.size() < slotsAhead.length) {
      Item<C> item = Item.decode(items, program);
      ahead.add(item);
      // The slot of a key without a tag is its hash.
      int[] slots = item.keys().writtenSlots();
      if (slots.length > 0) {
        slotsAhead[hinted++] = slots[0];
      }
    }
    if (hinted > 1) {
      image.values().prefetch(slotsAhead, hinted, value -> 0);
    }
    return ahead;
  }

  private void run(Item<C> item, long time, long nonce, @Nullable Completion<R> completion) {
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

  private R runInSession(Key key, Item<C> item, long time, long nonce) {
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

  private R apply(Item<C> item, long time, long nonce, boolean wanted, @Nullable Encoder encoded) {
    C command = item.commandOrFail();
    Access<V> access = new Access<>(image.values(), item.keys(), time, nonce, wanted);
    try {
      R result = program.machine().apply(command, access);
      if (encoded != null) {
        program.results().encode(result, encoded);
      }
      return result;
    } catch (Exception e) {
      access.undo();
      throw new CommandFailedException(e);
    }
  }
}
