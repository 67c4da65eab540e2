package dev.curia.etcd.service;

import dev.curia.etcd.backend.Backend;

/** For how long this replica has served without a break, or has not. */
final class Uptime {
  /** A thread that has not run for this long cannot know that there was a quorum meanwhile. */
  private static final long STALL_MILLIS = 1_000;

  private final Backend backend;
  private long lookedMillis;
  private long upSinceMillis;
  private long downSinceMillis;

  Uptime(Backend backend) {
    this.backend = backend;
    lookedMillis = backend.scheduler().nowMillis();
    upSinceMillis = lookedMillis;
    downSinceMillis = lookedMillis;
  }

  /** Call it several times a second, and before a question that must be answered exactly. */
  void look() {
    long now = backend.scheduler().nowMillis();
    boolean isServing = backend.loop().serving();
    boolean hasStalled = now - lookedMillis > STALL_MILLIS;
    upSinceMillis = !isServing || hasStalled ? now : upSinceMillis;
    downSinceMillis = isServing || hasStalled ? now : downSinceMillis;
    lookedMillis = now;
  }

  long upMillis() {
    return lookedMillis - upSinceMillis;
  }

  long downMillis() {
    return lookedMillis - downSinceMillis;
  }
}
