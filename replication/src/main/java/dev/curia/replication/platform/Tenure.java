package dev.curia.replication.platform;

import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * One set of a node's parts' hold on the platform. Once it has ended, their jobs still finish but
 * call nothing back, so that a new set can take their place in the same process.
 */
public final class Tenure {
  private final Platform base;
  private final Consumer<Runnable> guard;
  private boolean ended;
  private long lastCallbackMicros;

  /** Each callback is run through the guard. */
  public Tenure(Platform base, Consumer<Runnable> guard) {
    this.base = base;
    this.guard = guard;
  }

  public Platform platform() {
    Platform.Witness witness = base.witness();
    return new Platform(
        base.clock(),
        base.random(),
        base.network(),
        base.volume(),
        held(base.syncWorker()),
        held(base.fileWorker()),
        witness == null ? null : held(witness),
        base.trail(),
        base.observer(),
        base.listener());
  }

  private Platform.Worker held(Platform.Worker worker) {
    return (job, done) ->
        worker.run(
            job,
            () -> {
              lastCallbackMicros = base.clock().monotonicMicros();
              callBack(done);
            });
  }

  private Platform.Witness held(Platform.Witness witness) {
    return new Platform.Witness() {
      @Override
      public void probe(LongConsumer answer) {
        witness.probe(id -> callBack(() -> answer.accept(id)));
      }

      @Override
      public void agree(long store, long name, long epoch, long value, LongConsumer answer) {
        witness.agree(store, name, epoch, value, agreed -> callBack(() -> answer.accept(agreed)));
      }
    };
  }

  private void callBack(Runnable callback) {
    if (!ended) {
      guard.accept(callback);
    }
  }

  /** When a job on the disk last finished. */
  public long lastJobMicros() {
    return lastCallbackMicros;
  }

  public void end() {
    ended = true;
  }
}
