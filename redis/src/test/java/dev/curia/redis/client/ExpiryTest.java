package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ExpiryTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient client = cluster.a.connect();
  private final FakeClient other = cluster.b.connect();

  @AfterEach
  void replicasAgree() {
    assertThat(cluster.a.dump()).isEqualTo(cluster.b.dump());
  }

  @Test
  void aKeyLivesExactlyToItsDeadline() {
    client.call("set lock me px 50");
    cluster.advance(50);
    assertThat(other.call("pttl lock", "set lock you nx")).isEqualTo(":0 $-1");
    cluster.advance(1);
    assertThat(other.call("set lock you nx")).isEqualTo("+OK");
  }

  @Test
  void aReadThatFindsAKeyExpiredDeletesItForEveryone() {
    client.call("set k v px 10");
    cluster.advance(11);
    assertThat(cluster.a.dump()).hasSize(1);
    assertThat(other.call("get k")).isEqualTo("$-1");
    assertThat(cluster.a.dump()).isEmpty();
  }

  @Test
  void unreadKeysAreReclaimedAndRenewedOnesAreNot() {
    client.call(
        IntStream.range(0, 2500).mapToObj(i -> "psetex k" + i + " 10 v").toArray(String[]::new));
    client.call("pexpire k7 5000");
    cluster.advance(Clients.TICK_MILLIS);
    assertThat(client.call("dbsize", "exists k7")).isEqualTo(":1 :1");
    cluster.advance(5000);
    assertThat(cluster.a.dump()).isEmpty();
  }

  @Test
  void aRestoredReplicaReclaimsWhenTheFirstOneIsDown() {
    client.call("set k v px 10");
    cluster.b.installSnapshotOf(cluster.a);
    cluster.a.clients.close();
    cluster.unreachable.add("a");
    cluster.advance(Clients.TICK_MILLIS);
    assertThat(cluster.b.dump()).isEmpty();
  }

  @Test
  void whileTheClocksAreInDoubtALeaseLastsLongerAndNeverShorter() {
    cluster.doubtMillis = 60_000;
    assertThat(client.call("set lock me px 50", "pttl lock", "set k v", "pexpire k 0", "exists k"))
        .isEqualTo("+OK :50 +OK :1 :0");
    cluster.advance(60_050);
    assertThat(other.call("pttl lock", "set lock you nx")).isEqualTo(":0 $-1");
    cluster.advance(1);
    assertThat(other.call("set lock you nx")).isEqualTo("+OK");
  }

  @Test
  void fieldsExpireUnreadAndInParts() {
    FakeClient user = cluster.a.connect();
    user.call(
        "eval 'for i = 1, 30000 do redis.call(\"hsetex\", \"h\", \"px\", 50, \"fields\", 1, i, 1) end' 0");
    user.call("hset h stays 1", "hsetex gone px 50 fields 1 a 1");
    long full = cluster.a.machine.dataBytes();
    int before = cluster.orderedUnits;
    cluster.advance(Clients.TICK_MILLIS);
    assertThat(cluster.orderedUnits - before).isBetween(5, 100);
    assertThat(cluster.b.machine.dataBytes()).isLessThan(full / 1000);
    assertThat(user.call("hkeys h", "dbsize")).isEqualTo("*1 $5 stays :1");
  }

  @Test
  void infoCountsOnlyClientsKeys() {
    FakeClient user = cluster.a.connect();
    user.call(
        "set x 1",
        "eval 'return 1' 0",
        "eval 'return 2' 0",
        "watch absent",
        "select 2",
        "set y 1 ex 9",
        "hsetex h ex 9 fields 1 a 1");
    assertThat(user.call("info keyspace"))
        .endsWith("db0:keys=1,expires=0,avg_ttl=0 db2:keys=2,expires=1,avg_ttl=0");
    assertThat(cluster.a.dump().size() - cluster.a.machine.hiddenKeys()).isEqualTo(3);
  }
}
