package dev.curia.verification.simulator;

import dev.curia.replication.server.Completion;
import java.util.function.Consumer;

/** Completions that insist on being called once at most. */
final class Completions {
  private Completions() {}

  static <T> Completion<T> of(Consumer<T> success, Consumer<RuntimeException> failure) {
    return new Completion<>() {
      private boolean called;

      @Override
      public void succeeded(T result) {
        requireFirst();
        success.accept(result);
      }

      @Override
      public void failed(RuntimeException cause) {
        requireFirst();
        failure.accept(cause);
      }

      private void requireFirst() {
        if (called) {
          throw new Violation("ExactlyOnce", "a request is answered twice");
        }
        called = true;
      }
    };
  }
}
