package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.client.connection.Options;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.replication.machine.Key;
import dev.curia.replication.server.Room;
import java.util.Collections;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LimitsTest {

  private static final int MIB = 1 << 20;

  private static FakeCluster cluster(long limitBytes, long heapBytes) {
    return new FakeCluster(limitBytes, heapBytes, Passwords.NONE);
  }

  @Test
  void fullMemoryRefusesGrowthAndAllowsReadsAndDeletion() {
    FakeCluster cluster = cluster(1300, Room.NO_LIMIT);
    FakeClient client = cluster.a.connect();
    assertThat(client.call("set big " + "x".repeat(1000))).isEqualTo("+OK");
    assertThat(client.call("set k v")).startsWith("-OOM");
    assertThat(client.call("multi", "lpush l v", "exec"))
        .matches("\\+OK \\+QUEUED -EXECABORT .*OOM.*");
    assertThat(client.call("eval \"return redis.call('set', KEYS[1], 1)\" 1 k")).startsWith("-OOM");
    assertThat(client.call("watch k")).startsWith("-OOM");
    assertThat(client.call("multi", "del big", "exec")).isEqualTo("+OK +QUEUED *-1");
    assertThat(client.call("strlen big", "eval \"return redis.call('del', KEYS[1])\" 1 big"))
        .isEqualTo(":1000 :1");
    assertThat(client.call("set k v")).isEqualTo("+OK");
  }

  @Test
  void aFullQueueCanStillBeConsumed() {
    FakeCluster cluster = cluster(MIB, Room.NO_LIMIT);
    FakeClient client = cluster.a.connect();
    String[] pushes =
        Collections.nCopies(10_000, "lpush jobs " + "j".repeat(100)).toArray(String[]::new);
    assertThat(client.call(pushes)).contains("-OOM");
    assertThat(client.call("lmove jobs taken right left", "expire taken 60")).endsWith("jjj :1");
    assertThat(cluster.a.machine.dataBytes()).isBetween(MIB * 63L / 64, (long) MIB);
  }

  @Test
  void aLackOfRoomCutsNoTransactionOrScriptInHalf() {
    FakeCluster cluster = cluster(12 * MIB, Room.NO_LIMIT);
    FakeClient client = cluster.a.connect();
    FakeClient listener = cluster.b.connect();
    listener.call("subscribe c");
    client.call("setrange a 5000000 x", "zadd z 1 m");
    Map<Key, String> before = cluster.a.dump();
    assertThat(client.call("multi", "zrem z m", "publish c m", "copy a b", "exec"))
        .matches(".* -EXECABORT .*OOM.*");
    assertThat(
            client.callWords(
                "eval", "redis.call('zrem', 'z', 'm') redis.call('copy', 'a', 'b')", "0"))
        .startsWith("-OOM");
    assertThat(cluster.a.dump()).isEqualTo(before).isEqualTo(cluster.b.dump());
    assertThat(listener.read()).isEmpty();
    assertThat(client.call("multi", "copy a b", "del a", "exec")).endsWith("*2 :1 :1");
  }

  @Test
  void aRequestThatOutgrowsItsShareGetsAllTheRoom() {
    FakeCluster cluster = cluster(64 * MIB, Room.NO_LIMIT);
    cluster.shareBytes = 1000;
    assertThat(cluster.a.connect().call("incr n", "setrange a 5000 x", "incr n"))
        .isEqualTo(":1 :5001 :2");
    assertThat(cluster.orderedUnits).isGreaterThan(1);
  }

  @Test
  void aTransactionOfVersionOneMayAddOnlySoMuch() {
    FakeCluster cluster = new FakeCluster();
    cluster.version = 1;
    cluster.advance(Clients.TICK_MILLIS);
    FakeClient client = cluster.a.connect();
    client.call("multi");
    IntStream.range(0, 6).forEach(i -> client.call("setrange k" + i + " 27000000 x"));
    assertThat(client.call("exec")).matches("\\*6( :27000001){5} -OOM .* 128 MiB");
  }

  @Test
  void theEstimateOfMemoryReturnsToZeroAndSurvivesASnapshot() {
    FakeCluster cluster = new FakeCluster();
    FakeClient client = cluster.a.connect();
    client.call(
        "set s v ex 9", "append s w", "rpush l a b", "hset h a 1", "zadd z 1 a", "sadd t a");
    client.call("hset h a 100", "lset l 0 long", "rename l m", "copy z y", "sunionstore s t");
    cluster.b.installSnapshotOf(cluster.a);
    assertThat(cluster.b.machine.census().usedBytes())
        .isPositive()
        .isEqualTo(cluster.a.machine.census().usedBytes());
    client.call("del s y", "lpop m 2", "hdel h a", "zpopmin z", "spop t");
    assertThat(cluster.a.machine.census().usedBytes()).isZero();
  }

  @Test
  void aClientThatDoesNotReadIsSlowedAndLosesNothing() {
    FakeClient client = new FakeCluster().a.connect();
    client.callWords("set", "big", "x".repeat(MIB));
    client.send(Collections.nCopies(100, "get big").toArray(String[]::new));
    assertThat(client.backlogBytes()).isBetween(60L * MIB, 70L * MIB);
    client.sendRaw("ping\r\n".repeat(200_000));
    assertThat(client.reading).isFalse();

    String replies = client.read() + client.read();
    assertThat(replies.chars().filter(letter -> letter == '$').count()).isEqualTo(100);
    assertThat(replies.chars().filter(letter -> letter == '+').count()).isEqualTo(200_000);
    assertThat(client.reading).isTrue();
  }

  @Test
  void pastTheLimitOfAllBuffersTheGreediestClientIsDropped() {
    FakeCluster cluster = cluster(Room.NO_LIMIT, 216 * MIB);
    FakeClient greedy = cluster.a.connect();
    FakeClient modest = cluster.a.connect();
    FakeClient other = cluster.a.connect();
    other.sendRaw("*2\r\n$4\r\necho\r\n$12000000\r\n" + "x".repeat(10 * MIB));
    greedy.sendRaw("*2\r\n$4\r\necho\r\n$14000000\r\n" + "x".repeat(12 * MIB));
    assertThat(greedy.closed).isFalse();
    modest.sendRaw("*2\r\n$4\r\necho\r\n$9000000\r\n" + "x".repeat(4 * MIB));
    assertThat(greedy.closed).isTrue();
    assertThat(modest.closed).isFalse();
  }

  @Test
  void aReplyPastItsLimitBecomesAnError() {
    FakeClient client = new FakeCluster().a.connect();
    assertThat(client.call("sadd s a", "srandmember s -9000000000", "scard s"))
        .isEqualTo(":1 -ERR the command ran, but its reply is over the limit of 128 MiB :1");
  }

  @Test
  void aTransactionPastItsLimitIsDiscarded() {
    FakeClient client = new FakeCluster().a.connect();
    String value = "x".repeat(21 * MIB);
    client.call("multi");
    assertThat(client.callWords("set", "k", value)).isEqualTo("+QUEUED");
    assertThat(client.callWords("set", "k", value)).contains("limit of 40 MiB");
    assertThat(client.call("exec", "exists k")).matches("-EXECABORT .* :0");
  }

  @Test
  void aConnectionPastTheLimitIsToldSo() {
    FakeCluster cluster = new FakeCluster();
    IntStream.range(0, Options.MAX_CONNECTIONS).forEach(i -> cluster.a.connect());
    FakeClient late = cluster.a.connect();
    assertThat(late.read()).isEqualTo("-ERR max number of clients reached");
    assertThat(late.closed).isTrue();
  }
}
