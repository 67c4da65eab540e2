package dev.curia.examples;

import dev.curia.diskpaxos.DiskStore;
import dev.curia.diskpaxos.Lease;
import dev.curia.diskpaxos.Lock;
import java.io.IOException;

/** At most one of its processes leads at a time. Argument: DISK,DISK,DISK. */
public final class LeaderElection {
  private LeaderElection() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    try (DiskStore store = DiskStore.open(DiskStore.split(args[0]))) {
      Lock lock =
          store.lock("leader").onWait(it -> System.out.println("following " + it.process()));
      while (true) {
        try (Lease lease = lock.acquire()) {
          System.out.println("leading with token " + lease.token());
          System.out.println("deposed: " + lease.lost().join());
        }
      }
    }
  }
}
