package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipeliningTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient client = cluster.a.connect();
  private final FakeClient other = cluster.b.connect();

  @Test
  void aPipelineIsOneUnitAndOneWrite() {
    assertThat(client.call("set k 1", "incr k", "nonsense", "ping", "get k"))
        .matches("\\+OK :2 -ERR unknown command 'nonsense'.* \\+PONG \\$1 2");
    assertThat(cluster.orderedUnits).isEqualTo(1);
    assertThat(client.flushes).isEqualTo(1);
    assertThat(other.call("get k")).isEqualTo("$1 2");
  }

  @Test
  void readsAreNotLoggedUnlessTheyAreInATransaction() {
    assertThat(client.call("get k")).isEqualTo("$-1");
    assertThat(client.call("mget k1 k2", "get k3")).isEqualTo("*2 $-1 $-1 $-1");
    assertThat(cluster.orderedUnits).isZero();
    assertThat(client.call("multi", "get k", "exec")).isEqualTo("+OK +QUEUED *1 $-1");
    assertThat(cluster.orderedUnits).isEqualTo(1);
  }

  @Test
  void laterRequestsWaitForTheUnitInFlight() {
    cluster.hold();
    assertThat(client.call("set k 1")).isEmpty();
    assertThat(client.call("ping", "get k", "hello 3", "get absent")).isEmpty();
    cluster.release();
    assertThat(client.read()).matches("\\+OK \\+PONG \\$1 1 %7 .* _");
  }

  @Test
  void keysAndValuesAreAnyBytes() {
    String key = "\u00FFsettings";
    assertThat(client.callWords("set", key, "\0\u00FF\n")).isEqualTo("+OK");
    assertThat(client.call("config set notify-keyspace-events KEA", "keys *"))
        .isEqualTo("+OK *1 $9 " + key);
    assertThat(other.callWords("strlen", key)).isEqualTo(":3");
  }

  @Test
  void aClientsWordsCannotForgeAReply() {
    client.sendRaw("*1\r\n$8\r\nx\r\n+OK\r\n\r\n");
    assertThat(client.read()).startsWith("-ERR unknown command 'x  +OK  '");
  }

  @Test
  void aRefusedUnitGetsClusterDownForEachRequestBehindItToo() {
    cluster.hold();
    client.send("set k 1", "nonsense", "incr k");
    client.send("set k 2");
    cluster.serving = false;
    cluster.fail(new UnavailableException("no quorum"));
    assertThat(client.read())
        .matches("-CLUSTERDOWN no quorum -ERR unknown [^-]*( -CLUSTERDOWN no quorum){2}");
    assertThat(client.call("ping")).startsWith("-CLUSTERDOWN");
    cluster.serving = true;
    assertThat(client.call("get k", "ping")).isEqualTo("$-1 +PONG");
  }

  @Test
  void anUnknownOutcomeClosesTheConnectionWithNoReply() {
    cluster.hold();
    client.send("incr k");
    cluster.fail(new UnknownOutcomeException("no quorum"));
    assertThat(client.closed).isTrue();
    assertThat(client.read()).isEmpty();
  }

  @Test
  void aMalformedRequestEndsItsConnectionAfterTheEarlierReplies() {
    client.sendRaw("set k 1\r\n*1\r\n$x\r\nset k 2\r\n");
    assertThat(client.read()).isEqualTo("+OK -ERR Protocol error: invalid bulk length");
    assertThat(client.closed).isTrue();
    assertThat(cluster.a.connect().call("get k")).isEqualTo("$1 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST / HTTP/1.1", "PUT / HTTP/1.1", "GET /k HTTP/1.0", "Host: x"})
  void anHttpRequestIsDroppedBeforeItsBodyRuns(String firstLine) {
    assertThat(client.call(firstLine, "", "set k 1")).isEmpty();
    assertThat(client.closed).isTrue();
    assertThat(other.call("get k")).isEqualTo("$-1");
  }

  @Test
  void aClientThatStopsSendingStillGetsItsReplies() {
    cluster.hold();
    client.send("incr k");
    client.connection.inputEnded();
    assertThat(client.closed).isFalse();
    cluster.release();
    assertThat(client.read()).isEqualTo(":1");
    assertThat(client.closed).isTrue();
  }

  @Test
  void aStoppingServerClosesEachConnectionJustAfterAReply() {
    FakeClient between = cluster.a.connect();
    FakeClient idle = cluster.a.connect();
    cluster.hold();
    client.send("incr k");
    cluster.a.clients.finish();
    cluster.release();
    assertThat(client.read()).isEqualTo(":1");
    assertThat(client.closed).isTrue();
    assertThat(between.call("incr k")).isEqualTo(":2");
    assertThat(between.closed).isTrue();
    assertThat(cluster.a.connect().closed).isTrue();
    cluster.advance(1_000);
    assertThat(idle.closed).isTrue();
  }

  @Test
  void repliesCanBeSkippedOrTurnedOff() {
    assertThat(client.call("incr k", "client reply skip", "incr k", "incr k")).isEqualTo(":1 :3");
    assertThat(client.call("client reply off", "client reply skip", "incr k", "incr k")).isEmpty();
    assertThat(client.call("client reply on", "incr k")).isEqualTo("+OK :6");
  }

  @Test
  void infoCountsTheErrorsOfThisReplicasOwnClientsOnce() {
    client.call("set k v", "nonsense", "incr k", "eval \"return redis.pcall('llen', 'k')\" 1 k");
    assertThat(client.call("info errorstats"))
        .endsWith("errorstat_ERR:count=2 errorstat_WRONGTYPE:count=1");
    assertThat(other.call("info")).contains("total_error_replies:0");
  }

  @Test
  void infoCountsDecisions() {
    assertThat(client.call("info curia"))
        .contains("commands_fast:4 commands_slow:3 commands_retried:2 commands_recovered:1")
        .doesNotContain("redis_version");
  }
}
