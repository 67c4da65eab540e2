package dev.curia.replication.epoch;

import dev.curia.replication.model.Epoch;
import dev.curia.replication.platform.Answers;
import dev.curia.replication.server.Completion;
import org.jspecify.annotations.Nullable;

/** A CLOSE that this replica has reached: the batch that ends one epoch and describes the next. */
public final class Close {
  public final Epoch next;
  public final long time;

  /** Whether this replica would reach it again after a crash. */
  public boolean isDurable;

  private @Nullable Completion<Boolean> caller;

  public Close(Epoch next, long time, @Nullable Completion<Boolean> caller) {
    this.next = next;
    this.time = time;
    this.caller = caller;
  }

  public void succeed(Answers answers) {
    if (caller != null) {
      answers.succeed(caller, true);
    }
    caller = null;
  }

  public void fail(Answers answers, RuntimeException failure) {
    if (caller != null) {
      answers.fail(caller, failure);
    }
    caller = null;
  }
}
