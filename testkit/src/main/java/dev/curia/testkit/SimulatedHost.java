package dev.curia.testkit;

import dev.curia.replication.host.Driver;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.model.Program;
import dev.curia.replication.model.Settings;
import dev.curia.replication.node.Node;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.server.Completion;
import dev.curia.replication.server.LiveCodec;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One process of a replica, from its start to its end. */
final class SimulatedHost<C, V, R> implements Driver<C, V, R> {
  private static final long BUSY_TURN_MICROS = 20;
  private static final long MAX_SLEEP_MICROS = 1_000_000;
  private static final long DRAIN_MICROS = 3_000_000;

  private final World world;
  private final String name;
  private final Node<C, V, R> node;
  private final CompletableFuture<Boolean> ready;
  private final CompletableFuture<Boolean> stopped;
  private final Map<Long, CompletableFuture<?>> unanswered = new LinkedHashMap<>();
  private final Queue<Notice> unheard = new ArrayDeque<>();
  private @Nullable Consumer<Notice> listener;
  private long asked;
  private boolean isTelling;
  private long wakeMicros = Long.MAX_VALUE;
  private long closeByMicros = Long.MAX_VALUE;
  private boolean isClosing;
  private boolean hasEnded;

  SimulatedHost(World world, Comparison comparison, Settings settings, Program<C, V, R> program)
      throws IOException {
    this.world = world;
    this.name = settings.name();
    this.ready = new SimulatedFuture<>(world);
    this.stopped = new SimulatedFuture<>(world);
    Consumer<Notice> compared = comparison.changesAt(name, program.values()).andThen(this::keep);
    Platform platform =
        SimulatedPlatform.of(
            world,
            name,
            this::post,
            this::run,
            program.values() instanceof LiveCodec ? null : compared);
    node =
        new Node<>(
            settings.with(settings.limits().withShortLog()),
            comparison.checked(name, program),
            platform);
    world.add(name, this);
    post(0, () -> {});
  }

  /** Runs an input of the node after a while, and then ends its turn. */
  private void post(long micros, Runnable input) {
    world.timeline.after(micros, () -> handle(input));
  }

  private void handle(Runnable input) {
    run(() -> {
      input.run();
      endTurn();
    });
  }

  private void run(Platform.Job code) {
    if (!hasEnded) {
      try {
        world.inReplica(code);
      } catch (IOException | RuntimeException e) {
        world.fail(name + " has stopped: " + e.getMessage(), e);
        end("this replica has stopped", e);
      }
    }
  }

  private void endTurn() {
    long now = world.timeline.nowMicros();
    node.endTurn();
    if (closeByMicros != Long.MAX_VALUE && (node.isIdle() || now >= closeByMicros)) {
      closeByMicros = Long.MAX_VALUE;
      String why = "this replica is closed";
      node.shutDown(why, () -> world.timeline.after(0, () -> end(why, null)));
    }
    if (!ready.isDone() && node.serving()) {
      world.timeline.after(0, () -> ready.complete(true));
    }
    long wait = node.nextWakeMicros() - SimulatedPlatform.monotonicMicros(world);
    long next = now + Math.max(BUSY_TURN_MICROS, Math.min(wait, MAX_SLEEP_MICROS));
    if (next < wakeMicros) {
      wakeMicros = next;
      world.timeline.after(next - now, () -> wake(next));
    }
  }

  private void wake(long dueMicros) {
    if (wakeMicros == dueMicros) {
      wakeMicros = Long.MAX_VALUE;
      handle(() -> {});
    }
  }

  void receive(String from, byte[] frame) {
    handle(() -> node.receive(from, frame));
  }

  void disconnected(String from) {
    handle(() -> node.disconnected(from));
  }

  long nextTimerMicros() {
    return node.nextTimerMicros();
  }

  @Override
  public <T> CompletableFuture<T> ask(
      long bytes, BiConsumer<Node<C, V, R>, Completion<T>> request) {
    CompletableFuture<T> future = new SimulatedFuture<>(world);
    if (hasEnded) {
      future.completeExceptionally(new UnavailableException("this replica is closed"));
      return future;
    }
    long number = asked++;
    unanswered.put(number, future);
    Consumer<Runnable> answer =
        completing -> {
          unanswered.remove(number);
          world.timeline.after(0, completing);
        };
    Completion<T> completion =
        Answers.completion(
            result -> answer.accept(() -> future.complete(result)),
            failure -> answer.accept(() -> future.completeExceptionally(failure)));
    post(0, () -> request.accept(node, completion));
    return future;
  }

  @Override
  public <T> CompletableFuture<T> aside(Supplier<T> step) {
    return new SimulatedFuture<T>(world).completeAsync(step, Runnable::run);
  }

  @Override
  public void listen(Consumer<Notice> given) {
    listener = given;
  }

  private void keep(Notice notice) {
    if (listener != null) {
      unheard.add(notice);
      world.timeline.after(world.dice.below(500), this::tell);
    }
  }

  /** A listener that waits lets time pass, in which it must not be called again. */
  private void tell() {
    if (isTelling) {
      return;
    }
    isTelling = true;
    while (!hasEnded && !unheard.isEmpty()) {
      try {
        Objects.requireNonNull(listener).accept(unheard.remove());
      } catch (RuntimeException e) {
        if (!isOutage(e)) {
          world.fail("the listener of " + name + " threw " + e, e);
        }
      }
    }
    isTelling = false;
  }

  private static boolean isOutage(RuntimeException thrown) {
    return thrown.getCause() instanceof UnavailableException
        || thrown.getCause() instanceof UnknownOutcomeException;
  }

  @Override
  public CompletableFuture<Boolean> ready() {
    return ready;
  }

  @Override
  public CompletableFuture<Boolean> stopped() {
    return stopped;
  }

  @Override
  public Status status() {
    if (hasEnded) {
      throw new UnavailableException("this replica is closed");
    }
    return node.status();
  }

  @Override
  public void close() {
    beginClose();
    world.runUntil(() -> hasEnded, name + " to close");
  }

  void beginClose() {
    if (!isClosing) {
      isClosing = true;
      post(
          0,
          () -> {
            node.drain();
            closeByMicros = world.timeline.nowMicros() + DRAIN_MICROS;
          });
    }
  }

  boolean isClosing() {
    return isClosing;
  }

  /** Ends the process. Its callers cannot know what became of their requests. */
  void end(String why, @Nullable Exception failure) {
    if (!hasEnded) {
      hasEnded = true;
      world.remove(name);
      world.timeline.after(0, () -> answerAll(why, failure));
    }
  }

  private void answerAll(String why, @Nullable Exception failure) {
    unanswered
        .values()
        .forEach(future -> future.completeExceptionally(new UnknownOutcomeException(why)));
    ready.completeExceptionally(new UnavailableException(why));
    if (failure == null) {
      stopped.complete(true);
    } else {
      stopped.completeExceptionally(failure);
    }
  }
}
