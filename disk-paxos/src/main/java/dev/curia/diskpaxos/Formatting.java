package dev.curia.diskpaxos;

import dev.curia.diskpaxos.io.Lane;
import dev.curia.diskpaxos.io.Lane.Job;
import dev.curia.diskpaxos.io.Lane.Result;
import dev.curia.diskpaxos.io.Lanes;
import dev.curia.diskpaxos.layout.Header;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.synod.Value;
import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The two calls that format disks: making a store, and replacing one of its disks. */
final class Formatting {
  private static final long FORMAT_NANOS = TimeUnit.MINUTES.toNanos(5);

  private Formatting() {}

  static UUID init(Lanes lanes) throws IOException, InterruptedException {
    List<String> places = onAll(lanes, lane -> lane.disk().checkFormattable(null));
    if (Set.copyOf(places).size() < places.size()) {
      throw new WrongStoreException("two of the listed disks are the same");
    }
    UUID store = UUID.randomUUID();
    List<Long> ids = SynodCall.RANDOM.longs(lanes.size()).boxed().toList();
    // Versions are fencing tokens, and starting at the time keeps a rebuilt store's above the old.
    Block first = Block.after(new Value(System.currentTimeMillis() * 1000, ids, Bytes.EMPTY));
    Job<Header> formatting =
        lane ->
            format(lane, new Header(store, ids.size(), ids.get(lanes.all().indexOf(lane))), first);
    try {
      onAll(lanes, formatting);
    } catch (WrongStoreException e) {
      throw new WrongStoreException(
          e.getMessage() + "; no store was made, so delete or zero the disks and try again");
    }
    List<Header> headers = onAll(lanes, Lane::header);
    if (!headers.stream().map(Header::disk).toList().equals(ids)) {
      throw new WrongStoreException("two of the disks are the same, or another init ran at once");
    }
    return store;
  }

  /**
   * Formats {@code target} under a new id, and swaps that id into each register. A disk that kept
   * its id would have forgotten its promises.
   *
   * @param target the old disk's own lane, to repair it in place
   */
  static void repair(Quorum quorum, Lane old, Lane target)
      throws IOException, InterruptedException {
    List<Lane> kept = new ArrayList<>(quorum.lanes().all());
    kept.remove(old);
    Set<Long> keptIds = ids(new Lanes(kept), quorum);
    Set<Long> oldId = ids(new Lanes(List.of(old)), quorum);
    Set<Long> targetId = target.equals(old) ? oldId : ids(new Lanes(List.of(target)), quorum);
    if (keptIds.stream().anyMatch(targetId::contains)) {
      throw new WrongStoreException(
          target.location() + " is another of the store's disks, or a copy; name a new disk");
    }
    // An old disk that is moving elsewhere may still be needed where another has rotted.
    List<Lane> voters = new ArrayList<>(kept);
    if (targetId.isEmpty() || !targetId.equals(oldId)) {
      voters.add(old);
    }
    voters.remove(target);
    Quorum without =
        new Quorum(new Lanes(List.copyOf(voters)), quorum.store(), quorum.timeoutNanos());
    for (int register = 0; register < Registers.COUNT; register++) {
      without.update(register, Change.READ);
    }
    Header header = new Header(quorum.store(), kept.size() + 1, SynodCall.RANDOM.nextLong());
    Lanes targetOnly = new Lanes(List.of(target));
    onAll(targetOnly, lane -> lane.disk().checkFormattable(quorum.store()));
    onAll(targetOnly, lane -> format(lane, header, Block.NONE));
    voters.add(target);
    Quorum with = new Quorum(new Lanes(voters), quorum.store(), quorum.timeoutNanos());
    for (int register = 0; register < Registers.COUNT; register++) {
      with.update(register, current -> swap(current, keptIds, oldId, header.disk()));
    }
  }

  /** The old disk's id may be unreadable; then it is one that no other path has. */
  private static @Nullable Value swap(
      Value current, Set<Long> keptIds, Set<Long> oldId, long added) {
    if (current.disks().contains(added)) {
      return null;
    }
    List<Long> spare = current.disks().stream().filter(id -> !keptIds.contains(id)).toList();
    return current.nextWithDisk(
        spare.stream().filter(oldId::contains).findFirst().orElse(spare.get(0)), added);
  }

  private static Set<Long> ids(Lanes lanes, Quorum quorum) throws InterruptedException {
    long patience = Math.min(quorum.timeoutNanos(), DiskStore.STATUS_TIMEOUT.toNanos());
    return Quorum.present(lanes.ask(Lane::header, System.nanoTime() + patience)).stream()
        .filter(header -> header.store().equals(quorum.store()))
        .map(Header::disk)
        .collect(Collectors.toSet());
  }

  private static Header format(Lane lane, Header header, Block initial) throws IOException {
    lane.disk().format(header, initial);
    return lane.reopen();
  }

  private static <T> List<T> onAll(Lanes lanes, Job<T> job)
      throws WrongStoreException, InterruptedException {
    List<Result<T>> results = lanes.ask(job, System.nanoTime() + FORMAT_NANOS);
    String faults = lanes.describe(results.stream().map(Result::problem).toList());
    if (!faults.isEmpty()) {
      throw new WrongStoreException(faults);
    }
    return results.stream().map(result -> Objects.requireNonNull(result.value())).toList();
  }
}
