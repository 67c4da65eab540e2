package dev.curia.diskpaxos.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.diskpaxos.layout.ClockReading;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Value;
import org.junit.jupiter.api.Test;

class LockTableTest {
  private static final int TTL_MILLIS = 1000;
  private static final long TTL_NANOS = TTL_MILLIS * 1_000_000L;

  @Test
  void aGrantExpiresOneTtlAfterItWasFirstSeenUnchanged() {
    LockTable held = grant(LockTable.of(Value.NONE), 1);
    Grant first = held.grants().get(0);
    ExpiryWatch watch = new ExpiryWatch(new byte[0]);
    watch.saw(held, 5);
    watch.saw(held, 900);

    assertThat(watch.hasExpired(first, 4 + TTL_NANOS)).isFalse();
    assertThat(watch.hasExpired(first, 5 + TTL_NANOS)).isTrue();

    LockTable renewed = LockTable.of(held.renew(first, at(1, 1)));
    watch.saw(renewed, TTL_NANOS);
    assertThat(watch.hasExpired(renewed.grants().get(0), 2 * TTL_NANOS - 1)).isFalse();
    assertThat(renewed.grants().get(0).token()).isEqualTo(first.token());
  }

  @Test
  void aReplacedHolderCanNeitherRenewNorRelease() {
    LockTable held = grant(LockTable.of(Value.NONE), 1);
    Grant old = held.grants().get(0);
    Grant rival = new Grant(old.name(), Bytes.EMPTY, 2, 0, TTL_MILLIS, at(2, 0));

    assertThat(held.acquire(rival, grant -> false, at(2, 0))).isNull();
    LockTable taken = LockTable.of(held.acquire(rival, grant -> true, at(2, 0)));

    assertThat(taken.renew(old, at(1, 0))).isNull();
    assertThat(taken.release(old)).isNull();
  }

  @Test
  void aFullTableIsBusyUntilItsGrantsAreOldByTheirOwnHostsClock() {
    LockTable table = LockTable.of(Value.NONE);
    for (int id = 0; id < LockTable.MAX_GRANTS; id++) {
      table = grant(table, id);
    }

    assertThat(table.acquire(request(99), grant -> false, at(1, TTL_MILLIS))).isNull();
    assertThat(table.acquire(request(99), grant -> false, at(2, 9 * TTL_MILLIS))).isNull();
    Value cleared = table.acquire(request(99), grant -> false, at(1, TTL_MILLIS + 1));
    assertThat(LockTable.of(cleared).grants()).extracting(Grant::id).containsExactly(99L);
  }

  private static LockTable grant(LockTable table, int id) {
    return LockTable.of(table.acquire(request(id), grant -> false, at(1, 0)));
  }

  private static Grant request(int id) {
    return new Grant(Bytes.utf8("lock-" + id), Bytes.utf8("host:1"), id, 0, TTL_MILLIS, at(1, 0));
  }

  private static ClockReading at(long host, long millis) {
    return new ClockReading(host, millis * 1_000_000, millis);
  }
}
