package dev.curia.diskpaxos.table;

import dev.curia.diskpaxos.layout.ClockReading;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The held locks that share a register. A free lock has no entry, so names need no set-up. */
public record LockTable(Value base, List<Grant> grants) {
  /** A holder that dies while renewing costs one seat, so the reserve is enough for them all. */
  public static final int MAX_GRANTS = Registers.LOCK_SEATS.reserved();

  public static LockTable of(Value base) {
    List<Grant> grants = new ArrayList<>();
    for (ByteBuffer in = base.payload().buffer(); in.hasRemaining(); ) {
      grants.add(Grant.decode(in));
    }
    return new LockTable(base, grants);
  }

  public @Nullable Grant find(Bytes name) {
    for (Grant grant : grants) {
      if (grant.name().equals(name)) {
        return grant;
      }
    }
    return null;
  }

  /** Whether a grant of an earlier table is still here, and has not been renewed. */
  public boolean hasUnchanged(Grant earlier) {
    return grants.stream().anyMatch(earlier::isUnchangedFrom);
  }

  /** Returns null if the lock is held or there is no room. Drops every expired grant. */
  public @Nullable Value acquire(Grant request, Predicate<Grant> expired, ClockReading now) {
    List<Grant> next = new ArrayList<>();
    for (Grant grant : grants) {
      if (grant.id() != request.id() && !expired.test(grant)) {
        if (grant.name().equals(request.name())) {
          return null;
        }
        next.add(grant);
      }
    }
    next.add(request.with(base.version() + 1, now));
    if (!fits(next)) {
      // Short-lived processes never watch long enough to clear away the dead holders of other
      // names.
      next.removeIf(grant -> grant.renewed().isOlderThan(grant.ttlNanos(), now));
    }
    return fits(next) ? encode(next) : null;
  }

  /** Returns null if the grant is gone. */
  public @Nullable Value renew(Grant held, ClockReading now) {
    List<Grant> next = without(held);
    if (next.size() == grants.size()) {
      return null;
    }
    next.add(held.with(held.token(), now));
    return encode(next);
  }

  /** Returns null if the grant is gone. */
  public @Nullable Value release(Grant held) {
    List<Grant> next = without(held);
    return next.size() == grants.size() ? null : encode(next);
  }

  private List<Grant> without(Grant held) {
    List<Grant> others = new ArrayList<>(grants);
    others.removeIf(grant -> grant.id() == held.id());
    return others;
  }

  private static boolean fits(List<Grant> next) {
    int size = 0;
    for (Grant grant : next) {
      size += grant.encodedSize();
    }
    return next.size() <= MAX_GRANTS && size <= Value.MAX_PAYLOAD_BYTES;
  }

  private Value encode(List<Grant> next) {
    ByteBuffer out = ByteBuffer.allocate(Value.MAX_PAYLOAD_BYTES);
    for (Grant grant : next) {
      grant.encode(out);
    }
    return base.next(Bytes.writtenTo(out));
  }
}
