package dev.curia.etcd.store;

import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.Fact;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The leases, each with its keys, in the order in which this replica should look at them. */
public final class Leases {
  public static final long MIN_TTL = 2;
  public static final long MAX_TTL = 9_000_000_000L;

  private final Ledger ledger;
  private final NavigableMap<Long, Lease> byId = new TreeMap<>();
  private final NavigableSet<Lease> byCheck =
      new TreeSet<>(
          Comparator.<Lease>comparingLong(lease -> lease.checkMicros)
              .thenComparingLong(lease -> lease.id));

  /** One lease. */
  public static final class Lease {
    public final long id;
    public final long ttl;
    private final NavigableSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);
    private long deadlineMicros;

    /** This replica's own. A renewal leaves it behind, which costs one look and no reordering. */
    private long checkMicros;

    private Lease(Fact.Lease stored) {
      id = stored.getId();
      ttl = stored.getTtl();
      deadlineMicros = stored.getDeadlineMicros();
      checkMicros = deadlineMicros;
    }

    public long deadlineMicros() {
      return deadlineMicros;
    }

    public NavigableSet<byte[]> keys() {
      return Collections.unmodifiableNavigableSet(keys);
    }
  }

  public Leases(Ledger ledger) {
    this.ledger = ledger;
  }

  public @Nullable Lease get(long id) {
    return byId.get(id);
  }

  public Lease require(long id) {
    Lease lease = byId.get(id);
    if (lease == null) {
      throw Refusal.LEASE_NOT_FOUND.exception();
    }
    return lease;
  }

  public Set<Long> ids() {
    return Collections.unmodifiableSet(byId.keySet());
  }

  public static long heapBytes() {
    return new Entry.Other(fact(0, 0, 0).build()).heapBytes();
  }

  private static Fact.Builder fact(long id, long ttl, long fromMicros) {
    return Fact.newBuilder()
        .setLease(
            Fact.Lease.newBuilder()
                .setId(id)
                .setTtl(ttl)
                .setDeadlineMicros(fromMicros + ttl * 1_000_000));
  }

  public Lease grant(long id, long ttl, long nowMicros) {
    Fact.Builder fact = fact(id, Math.clamp(ttl, MIN_TTL, MAX_TTL), nowMicros);
    ledger.put(fact);
    return index(fact.getLease());
  }

  public Lease index(Fact.Lease stored) {
    Lease lease = new Lease(stored);
    byId.put(lease.id, lease);
    byCheck.add(lease);
    return lease;
  }

  public void renew(Lease lease, long nowMicros) {
    Fact.Builder fact = fact(lease.id, lease.ttl, nowMicros);
    // A renewal by a replica whose clock is behind must not take back what an earlier one promised.
    if (fact.getLease().getDeadlineMicros() > lease.deadlineMicros) {
      ledger.put(fact);
      lease.deadlineMicros = fact.getLease().getDeadlineMicros();
    }
  }

  /** Its keys must have been deleted. */
  public void remove(Lease lease) {
    ledger.remove(fact(lease.id, 0, 0));
    byId.remove(lease.id);
    byCheck.remove(lease);
  }

  /** A key has gone from the one change, if any, to the other. */
  void move(@Nullable Change from, Change to) {
    long before = from == null ? 0 : from.lease;
    if (before != to.lease) {
      Optional.ofNullable(byId.get(before)).ifPresent(lease -> lease.keys.remove(to.key()));
      Optional.ofNullable(byId.get(to.lease)).ifPresent(lease -> lease.keys.add(to.key()));
    }
  }

  /** The first lease to look at, if its time has come. */
  public @Nullable Lease due(long nowMicros) {
    return byCheck.isEmpty() || byCheck.first().checkMicros > nowMicros ? null : byCheck.first();
  }

  public void checkAgainAt(Lease lease, long micros) {
    byCheck.remove(lease);
    lease.checkMicros = micros;
    byCheck.add(lease);
  }
}
