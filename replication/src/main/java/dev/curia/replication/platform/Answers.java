package dev.curia.replication.platform;

import dev.curia.replication.server.Completion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Calls completions, so that one that throws harms no other request, and none is re-entered. */
public final class Answers {
  private final Context context;
  private List<Runnable> failures = new ArrayList<>();

  public Answers(Context context) {
    this.context = context;
  }

  public static <T> Completion<T> completion(
      Consumer<T> success, Consumer<RuntimeException> failure) {
    return new Completion<>() {
      @Override
      public void succeeded(T result) {
        success.accept(result);
      }

      @Override
      public void failed(RuntimeException cause) {
        failure.accept(cause);
      }
    };
  }

  public <T> void succeed(Completion<T> completion, T result) {
    try {
      completion.succeeded(result);
    } catch (Throwable e) {
      report(e);
    }
  }

  /** Fails the request at the end of the turn, so that it is safe to call from anywhere. */
  public void fail(Completion<?> completion, RuntimeException failure) {
    failures.add(() -> completion.failed(failure));
  }

  public boolean hasFailures() {
    return !failures.isEmpty();
  }

  public void deliverFailures() {
    if (hasFailures()) {
      List<Runnable> due = failures;
      failures = new ArrayList<>();
      for (Runnable failure : due) {
        try {
          failure.run();
        } catch (Throwable e) {
          report(e);
        }
      }
    }
  }

  private void report(Throwable e) {
    context.warn("a completion threw " + e);
  }
}
