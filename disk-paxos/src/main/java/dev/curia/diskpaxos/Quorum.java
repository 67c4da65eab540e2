package dev.curia.diskpaxos;

import dev.curia.diskpaxos.io.Lane;
import dev.curia.diskpaxos.io.Lane.Result;
import dev.curia.diskpaxos.io.Lanes;
import dev.curia.diskpaxos.layout.Header;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.synod.Proposer.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Disks of which a majority is known to be one store, and the time that a call on them may take.
 */
record Quorum(Lanes lanes, UUID store, long timeoutNanos) {
  static Quorum connect(Lanes lanes, long timeoutNanos) throws IOException, InterruptedException {
    List<Result<Header>> headers =
        lanes.askUntil(Lane::reopen, System.nanoTime() + timeoutNanos, it -> majority(it) != null);
    UUID store = majority(headers);
    if (store == null) {
      throw refusal(lanes, headers);
    }
    return new Quorum(lanes, store, timeoutNanos);
  }

  /** The list must be whole: with more paths than disks, a copy could vote beside its original. */
  static @Nullable UUID majority(List<Result<Header>> headers) {
    for (Header candidate : present(headers)) {
      Set<Long> disks = new HashSet<>();
      for (Header header : present(headers)) {
        if (header.store().equals(candidate.store())) {
          disks.add(header.disk());
        }
      }
      if (candidate.diskCount() == headers.size() && 2 * disks.size() > headers.size()) {
        return candidate.store();
      }
    }
    return null;
  }

  static List<Header> present(List<Result<Header>> headers) {
    List<Header> present = new ArrayList<>();
    for (Result<Header> result : headers) {
      if (result.value() != null) {
        present.add(result.value());
      }
    }
    return present;
  }

  static IOException refusal(Lanes lanes, List<Result<Header>> headers) {
    List<Header> present = present(headers);
    List<String> problems = new ArrayList<>();
    boolean mixed = present.stream().map(Header::store).distinct().count() > 1;
    Set<Long> disks = new HashSet<>();
    for (Result<Header> result : headers) {
      Header header = result.value();
      if (header == null) {
        problems.add(result.problem());
      } else if (mixed) {
        problems.add("store " + header.store());
      } else {
        problems.add(disks.add(header.disk()) ? "" : "a duplicate of another listed disk");
      }
    }
    String faults = " (" + lanes.describe(problems) + ")";
    if (mixed) {
      return new WrongStoreException("the disks belong to different stores" + faults);
    }
    if (!present.isEmpty() && present.get(0).diskCount() != headers.size()) {
      return new WrongStoreException(
          "list each of the store's %d disks once, even a failed one; the list has %d"
              .formatted(present.get(0).diskCount(), headers.size()));
    }
    return new NoMajorityException("no majority of the disks" + faults);
  }

  long deadline() {
    return System.nanoTime() + timeoutNanos;
  }

  Outcome update(int register, Change change, boolean urgent, long deadlineNanos)
      throws NoMajorityException, InterruptedException {
    return new SynodCall(lanes, store, register, urgent).run(change, deadlineNanos);
  }

  Outcome update(int register, Change change) throws NoMajorityException, InterruptedException {
    return update(register, change, true, deadline());
  }
}
