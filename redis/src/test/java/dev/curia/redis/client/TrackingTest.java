package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.client.shared.Passwords;
import dev.curia.replication.server.Room;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrackingTest {
  private static final String INVALIDATED = ">2 $10 invalidate *1 $1 k";
  private static final String ALL_INVALIDATED = ">2 $10 invalidate _";

  private final FakeCluster cluster = new FakeCluster(100_000, Room.NO_LIMIT, Passwords.NONE);
  private final FakeClient cache = cluster.a.connect();
  private final FakeClient writer = cluster.b.connect();

  /** Whatever changes a value must end its caching, in any way and at any replica. */
  @ParameterizedTest
  @CsvSource({
    "set k 1, set k 2", "set k 1, append k 2", "set k 1, del k", "set k 1, expire k 9",
        "set k 1, rename k j", "set j 1, rename j k",
    "del k, set k 1", "set k 1, setbit k 0 1", "set k 1, move k 1", "set k 1, swapdb 0 1",
        "rpush k 1, lpop k", "hset k f 1, hexpire k 9 fields 1 f",
    "xadd k * a 1, xtrim k maxlen 0"
  })
  void aWriteElsewhereInvalidatesOnce(String setUp, String write) {
    writer.call(setUp);
    cache.call("hello 3", "client tracking on", "exists k");
    writer.call(write, "set k 3");
    assertThat(cache.read()).isEqualTo(INVALIDATED);
  }

  @Test
  void anInvalidationFollowsTheReplyThatItOutdates() {
    cache.call("hello 3", "client tracking on");
    cluster.hold();
    cache.send("get k", "get j");
    writer.send("set k 1");
    cluster.release();
    assertThat(cache.read()).isEqualTo("_ _ " + INVALIDATED);
  }

  @ParameterizedTest
  @CsvSource({"client tracking on", "client tracking on bcast"})
  void anInvalidationComesBeforeTheNextPong(String tracking) {
    cache.call("hello 3", tracking, "get k");
    assertThat(cache.call("set k 1", "client getname", "ping"))
        .isEqualTo("+OK " + INVALIDATED + " _ +PONG");
  }

  @Test
  void aKeyThatWasReadBeforeBroadcastingIsInvalidatedOnce() {
    cluster.a.connect().call("client tracking on");
    cache.call("hello 3", "client tracking on", "get k", "client tracking off");
    cache.call("client tracking on bcast");
    writer.call("set k 1");
    assertThat(cache.read()).isEqualTo(INVALIDATED);
  }

  @Test
  void anOverlapNamesTheNewPrefixFirst() {
    cache.call("client tracking on bcast prefix foo");
    assertThat(cache.call("client tracking on bcast prefix fo")).startsWith("-ERR Prefix 'fo' ");
    assertThat(cache.call("client tracking on bcast prefix food")).startsWith("-ERR Prefix 'food'");
  }

  @Test
  void expiryFlushesAndSnapshotsInvalidate() {
    cache.call("hello 3", "client tracking on noloop", "set k 1 px 50", "get k");
    cluster.advance(200);
    assertThat(cache.read()).isEqualTo(INVALIDATED);
    writer.call("flushall");
    assertThat(cache.read()).isEqualTo(ALL_INVALIDATED);
    cluster.a.installSnapshotOf(cluster.b);
    assertThat(cache.read()).isEqualTo(ALL_INVALIDATED);
  }

  @Test
  void anOwnWriteThatIsTakenBackLeavesTheKeyTracked() {
    cache.call("hello 3", "client tracking on noloop", "set k 1", "get k");
    assertThat(cache.call("setrange k 200000 x")).startsWith("-OOM");
    writer.call("set k 2");
    assertThat(cache.read()).isEqualTo(INVALIDATED);
  }

  @Test
  void anExceptionHoldsForOneCommandOfAPipeline() {
    cache.call(
        "hello 3",
        "client tracking on optout",
        "client caching no",
        "get j",
        "get k",
        "client caching no",
        "ping",
        "get l");
    writer.call("mset j 1 k 1 l 1");
    assertThat(cache.read()).isEqualTo(INVALIDATED + " " + INVALIDATED.replace('k', 'l'));
  }

  @Test
  void prefixesGoToAnotherConnectionOfTheSameReplicaOnly() {
    FakeClient listener = cluster.a.connect();
    listener.call("subscribe __redis__:invalidate");
    String request = "client tracking on bcast prefix k redirect " + listener.connection.id;
    cluster.b.connect();
    assertThat(writer.call(request)).contains("does not exist at this replica");
    cache.call(request);
    writer.call("mset k1 1 j 1 k2 1");
    assertThat(listener.read()).isEqualTo("*3 $7 message $20 __redis__:invalidate *2 $2 k1 $2 k2");
  }

  @Test
  void aFullTableInvalidatesItsOldestKey() {
    cache.call("hello 3", "config set tracking-table-max-keys 2", "client tracking on");
    assertThat(cache.call("mget k a b")).endsWith(INVALIDATED);
  }

  @Test
  void aReplicaWithNoQuorumDoesNotLetACacheGrowStale() {
    cache.call("hello 3", "client tracking on", "get k");
    cluster.serving = false;
    cluster.advance(2_000);
    assertThat(cache.closed).isTrue();
    assertThat(writer.closed).isFalse();
  }

  @Test
  void trackingIsChargedToNoUnit() {
    cache.call("hello 3", "client tracking on");
    String[] requests = {"del j", "sort_ro k by " + "w".repeat(1000)};
    cache.call(requests);
    long tracked = cluster.lastWork;
    writer.call(requests);
    assertThat(tracked).isEqualTo(cluster.lastWork);
  }
}
