package dev.curia.replication.node;

import dev.curia.replication.machine.Completion;
import org.jspecify.annotations.Nullable;

/** A CLOSE that this replica has reached: the batch that ends one epoch and describes the next. */
final class Close {
  final Epoch next;
  final long time;

  /** Whether this replica would reach it again after a crash. */
  boolean isDurable;

  private @Nullable Completion<Boolean> caller;

  Close(Epoch next, long time, @Nullable Completion<Boolean> caller) {
    this.next = next;
    this.time = time;
    this.caller = caller;
  }

  void succeed(Answers answers) {
    if (caller != null) {
      answers.succeed(caller, true);
    }
    caller = null;
  }

  void fail(Answers answers, RuntimeException failure) {
    if (caller != null) {
      answers.fail(caller, failure);
    }
    caller = null;
  }
}
