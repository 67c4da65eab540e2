package dev.curia.verification.simulator;

import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.server.Completion;
import dev.curia.server.admin.Administration;
import dev.curia.server.port.Scheduler;

/** The loop of a simulated process, as a server uses it. No client here administers the cluster. */
record ServerLoop(Incarnation incarnation) implements Scheduler, Administration {
  @Override
  public void soon(Runnable task) {
    incarnation.post(0, task);
  }

  @Override
  public long nowMillis() {
    return incarnation.monotonicMicros() / 1_000;
  }

  @Override
  public Timer after(long millis, Runnable task) {
    boolean[] cancelled = {false};
    incarnation.post(
        millis * 1_000,
        () -> {
          if (!cancelled[0]) {
            task.run();
          }
        });
    return () -> cancelled[0] = true;
  }

  @Override
  public void addMember(String name, String address, Completion<Status> completion) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void removeMember(String name, Completion<Status> completion) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void backup(Completion<Download> completion) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void verify(Completion<Verification> completion) {
    throw new UnsupportedOperationException();
  }
}
