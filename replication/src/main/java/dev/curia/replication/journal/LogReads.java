package dev.curia.replication.journal;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.model.Batch;
import dev.curia.replication.platform.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;

/** Brings batches back from the log, one read at a time, so that the loop never waits for it. */
public final class LogReads {
  /** Past this many waiting messages, further ones are dropped. The protocol sends them again. */
  private static final int MAX_WAITING = 256;

  private final Context context;
  private final Deque<Task> tasks = new ArrayDeque<>();
  private boolean isReading;

  private record Task(List<Batch> batches, boolean keeps, Runnable then) {}

  LogReads(Context context) {
    this.context = context;
  }

  /** Runs the step with these batches in memory, unless too many are waiting. */
  public void lend(List<Batch> batches, Runnable step) {
    if (tasks.size() < MAX_WAITING) {
      tasks.add(new Task(batches, false, step));
      proceed();
    }
  }

  /** Brings back a batch that is next to run. */
  public void fetch(Batch batch, Runnable then) {
    tasks.addFirst(new Task(List.of(batch), true, then));
    proceed();
  }

  /** Runs the step once no read that was asked for so far is left. */
  void afterAll(Runnable step) {
    tasks.add(new Task(List.of(), false, step));
    proceed();
  }

  private void proceed() {
    while (!isReading && !tasks.isEmpty()) {
      Task task = tasks.remove();
      if (task.batches.stream().allMatch(Batch::isResident)) {
        task.then.run();
      } else {
        read(task);
      }
    }
  }

  private void read(Task task) {
    // One that is in memory now may leave it during the read.
    List<Supplier<Outcome>> sources = task.batches.stream().map(LogReads::sourceOf).toList();
    List<Outcome> outcomes = new ArrayList<>();
    isReading = true;
    context
        .platform()
        .fileWorker()
        .run(
            () -> sources.forEach(source -> outcomes.add(source.get())),
            () -> finish(task, outcomes));
  }

  /** A failure is thrown on the loop, where damage leads to a rebuild. */
  private interface Outcome {
    Decoder bytes();
  }

  private static Supplier<Outcome> sourceOf(Batch batch) {
    if (batch.isResident()) {
      Decoder held = batch.open();
      return () -> () -> held;
    }
    Batch.Reading reading = batch.reading();
    return () -> {
      try {
        Decoder read = new Decoder(reading.read());
        return () -> read;
      } catch (IOException e) {
        return () -> {
          throw new UncheckedIOException(e.getMessage(), e);
        };
      }
    };
  }

  private void finish(Task task, List<Outcome> outcomes) {
    List<Batch> restored = new ArrayList<>();
    for (int i = 0; i < outcomes.size(); i++) {
      Batch batch = task.batches.get(i);
      Decoder bytes = outcomes.get(i).bytes();
      if (!batch.isResident()) {
        batch.restore(bytes.array(), bytes.skip(0));
        restored.add(batch);
      }
    }
    task.then.run();
    if (!task.keeps) {
      restored.forEach(Batch::evict);
    }
    isReading = false;
    proceed();
  }
}
