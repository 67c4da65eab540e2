package dev.curia.etcd.service;

import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Meter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** Frees what has been compacted, and compacts by age or count. Replicas may all do so at once. */
final class Compactor {
  /** It compacts when there is this much more than it must keep. */
  private static final int SLACK_DIVISOR = 10;

  private final Backend backend;
  private final Retention retention;
  private final Queue<Sample> samples = new ArrayDeque<>();
  private long nextSampleMillis = Long.MIN_VALUE;
  private boolean isBusy;

  private record Sample(long millis, long revision) {}

  Compactor(Backend backend, Retention retention) {
    this.backend = backend;
    this.retention = retention;
  }

  void tick() {
    if (isBusy || !backend.loop().serving()) {
      return;
    }
    long revision = revisionToCompact(backend.data().history());
    Runnable free = () -> isBusy = false;
    if (revision > Math.max(1, backend.data().history().compacted())) {
      isBusy = true;
      CompactionRequest request = CompactionRequest.newBuilder().setRevision(revision).build();
      backend.submit(
          new Command(Kind.COMPACT, Caller.OPERATOR, request),
          _ -> sweep(free, _ -> free.run()),
          _ -> free.run());
    } else {
      isBusy = true;
      sweep(free, _ -> free.run());
    }
  }

  private long revisionToCompact(History history) {
    return switch (retention) {
      case Retention.Everything _ -> 0;
      case Retention.Revisions(long count) ->
          history.revision() - count - history.compacted() > count / SLACK_DIVISOR
              ? history.revision() - count
              : 0;
      case Retention.Age(Duration span) -> revisionBefore(span.toMillis(), history.revision());
    };
  }

  private long revisionBefore(long ageMillis, long current) {
    long now = backend.scheduler().nowMillis();
    if (now >= nextSampleMillis) {
      samples.add(new Sample(now, current));
      nextSampleMillis = now + ageMillis / SLACK_DIVISOR;
    }
    return !samples.isEmpty() && now - samples.element().millis() >= ageMillis
        ? samples.remove().revision()
        : 0;
  }

  /** Sends one slice after another, so that clients' writes come between them. */
  void sweep(Runnable done, Consumer<EtcdException> failed) {
    if (backend.loop().peek(state -> backend.data().history().hasGarbage(Meter.unlimited(state)))) {
      backend.submit(
          new Command(Kind.SWEEP, Caller.OPERATOR, Empty.getDefaultInstance()),
          _ -> sweep(done, failed),
          failed);
    } else {
      done.run();
    }
  }
}
