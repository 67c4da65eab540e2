package dev.curia.diskpaxos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curia.diskpaxos.io.Lane;
import dev.curia.diskpaxos.io.Lanes;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Change;
import dev.curia.diskpaxos.synod.Value;
import dev.curia.diskpaxos.table.AgreementTable;
import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Locks, agreements and registers on 1, 3 or 5 shared disks, with no server. A disk is the path of
 * a file or block device, or {@code s3://BUCKET/PREFIX}. The store works while a majority answers,
 * however many processes crash.
 *
 * <p>It is safe for many threads. Calls block, and throw {@link NoMajorityException} after the
 * store's timeout.
 */
public final class DiskStore implements AutoCloseable {
  /** Longer than the wait for a crashed writer's seat. */
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  static final Duration STATUS_TIMEOUT = Duration.ofSeconds(10);

  private static final int MAX_DISKS = 5;

  private final Quorum quorum;
  private final Leases leases;

  DiskStore(Quorum quorum) {
    this.quorum = quorum;
    this.leases = new Leases(quorum);
  }

  /** Splits a list of disks at commas and line ends, ignoring surrounding space. */
  public static List<String> split(String disks) {
    return Arrays.stream(disks.split("[,\n]", -1))
        .map(String::strip)
        .filter(disk -> !disk.isEmpty())
        .toList();
  }

  /**
   * Makes a store and returns its id. Missing files are created.
   *
   * @throws WrongStoreException if any disk holds data or cannot be used
   */
  public static UUID init(List<String> disks) throws IOException, InterruptedException {
    if (disks.size() % 2 == 0 || disks.size() > MAX_DISKS) {
      throw new IllegalArgumentException("a store has 1, 3 or 5 disks, not " + disks.size());
    }
    try (Lanes lanes = Lanes.of(disks)) {
      return Formatting.init(lanes);
    }
  }

  /** Opens a store, given all its disks in any order, with the {@link #DEFAULT_TIMEOUT}. */
  public static DiskStore open(List<String> disks) throws IOException, InterruptedException {
    return open(disks, DEFAULT_TIMEOUT);
  }

  /** Opens a store; {@code timeout} limits this call, and each later one's wait for the disks. */
  public static DiskStore open(List<String> disks, Duration timeout)
      throws IOException, InterruptedException {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("the timeout must be positive");
    }
    Lanes lanes = lanes(disks);
    try {
      return new DiskStore(Quorum.connect(lanes, NANOSECONDS.convert(timeout)));
    } catch (IOException | InterruptedException e) {
      lanes.close();
      throw e;
    }
  }

  /** Reads all of every disk, allowing each read 10 s, and waits up to 2 s for holders to renew. */
  public static StoreStatus status(List<String> disks) throws IOException, InterruptedException {
    try (Lanes lanes = lanes(disks)) {
      return new Inspection(lanes, STATUS_TIMEOUT.toNanos()).run();
    }
  }

  /**
   * Replaces {@code old}, one of {@code disks}, while the store stays in use. The replacement may
   * be {@code old} itself. A repair that was cut short can be run again.
   */
  public static void repair(List<String> disks, String old, String replacement)
      throws IOException, InterruptedException {
    if (!disks.contains(old)) {
      throw new IllegalArgumentException(old + " is not one of the listed disks");
    }
    if (disks.size() == 1) {
      throw new IllegalArgumentException("a store of one disk has nothing to repair it from");
    }
    try (DiskStore store = open(disks, STATUS_TIMEOUT);
        Lanes spare = Lanes.of(List.of(replacement))) {
      Lane oldLane = store.quorum.lanes().all().get(disks.lastIndexOf(old));
      Formatting.repair(
          store.quorum, oldLane, replacement.equals(old) ? oldLane : spare.all().get(0));
    }
  }

  static Lanes lanes(List<String> disks) {
    if (disks.isEmpty() || disks.size() > MAX_DISKS) {
      throw new IllegalArgumentException("a store has 1, 3 or 5 disks, not " + disks.size());
    }
    return Lanes.of(disks);
  }

  /** Returns the id that {@link #init} gave the store. Repairs keep it. */
  public UUID id() {
    return quorum.store();
  }

  /**
   * Returns each disk that has failed this store's latest calls, with its fault in words. It does
   * no I/O.
   */
  public Map<String, String> faults() {
    Map<String, String> faults = new LinkedHashMap<>();
    for (Lane lane : quorum.lanes().all()) {
      lane.fault().ifPresent(fault -> faults.put(lane.location(), fault));
    }
    return faults;
  }

  /** Returns the lock of this name, which needs no set-up. A name has up to 200 bytes. */
  public Lock lock(String name) {
    return new Lock(leases, Registers.name(name));
  }

  /** Returns one of the store's 16 registers, numbered from 0. */
  public Register register(int number) {
    return new Register(quorum, Registers.ofValue(number));
  }

  /** Proposes up to 256 bytes, and returns the one value that every caller gets for this name. */
  public byte[] agree(String name, byte[] value) throws IOException, InterruptedException {
    return agree(name, 0, value).value();
  }

  /**
   * Proposes a value for one epoch of a name. The first proposal for an epoch wins, and the store
   * keeps only the latest epoch. So the result is either this epoch's one value, or tells of a
   * later epoch. After an exception the proposal may still win; call again to find out.
   */
  public Agreement agree(String name, long epoch, byte[] value)
      throws IOException, InterruptedException {
    if (value.length > AgreementTable.MAX_VALUE_BYTES) {
      throw new IllegalArgumentException(
          "a value may have " + AgreementTable.MAX_VALUE_BYTES + " bytes, not " + value.length);
    }
    Bytes key = Registers.name(name);
    AgreementTable.Entry proposal = new AgreementTable.Entry(epoch, Bytes.copyOf(value));
    return updateAgreement(key, current -> new AgreementTable(current).propose(key, proposal))
        .filter(agreement -> agreement.epoch() >= epoch)
        .orElseThrow(
            () -> new IOException("no room for the agreement " + name + "; forget others"));
  }

  /** Returns the latest agreement of this name. A proposal that was cut short may yet follow it. */
  public Optional<Agreement> agreed(String name) throws IOException, InterruptedException {
    return updateAgreement(Registers.name(name), Change.READ);
  }

  /** Frees an agreement's room. Nobody may propose under this name again: it would start afresh. */
  public void forget(String name) throws IOException, InterruptedException {
    Bytes key = Registers.name(name);
    quorum.update(Registers.ofAgreement(key), current -> new AgreementTable(current).forget(key));
  }

  private Optional<Agreement> updateAgreement(Bytes key, Change change)
      throws IOException, InterruptedException {
    Value latest = quorum.update(Registers.ofAgreement(key), change).value();
    return Optional.ofNullable(new AgreementTable(latest).get(key)).map(Agreement::new);
  }

  /** Releases the locks that are still held, closes the disks, and ends every call that waits. */
  @Override
  public void close() {
    leases.close();
    quorum.lanes().close();
  }
}
