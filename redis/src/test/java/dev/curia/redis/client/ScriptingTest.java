package dev.curia.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.lua.Script;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ScriptingTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient client = cluster.a.connect();
  private final FakeClient other = cluster.b.connect();

  @AfterEach
  void replicasAgree() {
    assertThat(cluster.a.dump()).isEqualTo(cluster.b.dump());
  }

  private static final String SET_BY_ARGUMENT = "return redis.call('set', ARGV[1], 1)";

  @Test
  void aScriptIsKnownAtEveryReplicaUntilItIsFlushed() {
    String sha = client.call("script load 'return 7'").substring("$40 ".length());
    cluster.b.installSnapshotOf(cluster.a);
    assertThat(other.call("flushall", "dbsize", "evalsha " + sha + " 0")).isEqualTo("+OK :0 :7");
    client.call("script flush");
    assertThat(other.call("evalsha " + sha + " 0")).startsWith("-NOSCRIPT");
  }

  @Test
  void evalCachesItsScriptForAnHour() {
    client.call("eval 'return 7' 1 k");
    String request = "evalsha " + Script.sha("return 7".getBytes(UTF_8)) + " 1 k";
    assertThat(other.call(request)).isEqualTo(":7");
    cluster.advance(3_601_000);
    assertThat(other.call(request)).startsWith("-NOSCRIPT");
  }

  @Test
  void aScriptWithinItsKeysAndTheirTagsConflictsWithNoOther() {
    assertThat(client.callWords("eval", SET_BY_ARGUMENT, "1", "k", "{k}:1")).isEqualTo("+OK");
    assertThat(cluster.unitsWithAllKeys).isZero();
  }

  @Test
  void aScriptThatBuildsItsKeysRunsOnceWithAllKeysUntilItStopsDoingSo() {
    String script = "redis.call('incr', KEYS[1]) return redis.call('incr', ARGV[1])";
    assertThat(client.callWords("eval", script, "1", "jobs", "jobs:w")).isEqualTo(":1");
    assertThat(cluster.orderedUnits).isEqualTo(2);
    assertThat(other.callWords("eval", script, "1", "jobs", "jobs:w")).isEqualTo(":2");
    assertThat(cluster.orderedUnits).isEqualTo(3);
    assertThat(other.call("get jobs")).isEqualTo("$1 2");
    IntStream.range(0, 100).forEach(_ -> client.callWords("eval", script, "1", "jobs", "jobs"));
    assertThat(cluster.unitsWithAllKeys).isLessThan(40);
  }

  @Test
  void versionOneKeepsItsRules() {
    cluster.version = 1;
    cluster.advance(Clients.TICK_MILLIS);
    assertThat(client.callWords("eval", SET_BY_ARGUMENT, "1", "k", "j"))
        .contains("undeclared key 'j'");
    assertThat(client.call("eval 'return redis.call(\"xlen\", \"s\")' 0"))
        .contains("Unknown command");
    assertThat(client.call("eval 'return (function(...) return arg[1] end)(1)' 0"))
        .contains("nonexistent global variable 'arg'");
    assertThat(
            client.call(
                "xlen s",
                "select 1",
                "set k v ifeq w",
                "acl setuser u",
                "config set slowlog-max-len 1"))
        .matches(
            "-ERR XLEN is available once .* -ERR DB index .* -ERR syntax error -ERR ACL SETUSER is .* -ERR Unknown option .*");
    other.call("subscribe news");
    assertThat(cluster.b.connect().call("get k", "pubsub numsub news", "publish news 1"))
        .isEqualTo("$-1 *2 $4 news :1 :1");
    cluster.version = 2;
    cluster.advance(2 * Clients.TICK_MILLIS);
    assertThat(client.call("pubsub numsub news")).isEqualTo("*2 $4 news :1");
  }

  @Test
  void chanceIterationAndSubscribersLeaveReplicasEqual() {
    client.call("sadd s a b c d e f g h", "srem s c", "zadd z 2 a 1 b 3 c");
    cluster.b.installSnapshotOf(cluster.a);
    other.call("subscribe news");
    String script =
        """
        return redis.call('rpush', 'seen', math.random(1e9), redis.call('spop', 's'),
          redis.call('randomkey'), redis.call('time')[2], redis.call('publish', 'news', 1),
          redis.call('zrandmember', 'z'), unpack(redis.call('smembers', 's')))\
        """;
    assertThat(client.callWords("eval", script, "0")).isEqualTo(":12");
  }

  @Test
  void aPipelineOfLongScriptsLetsOthersInBetween() {
    String script = "eval 'for i = 1, 5e6 do end return redis.call(\"incr\", KEYS[1])' 1 k";
    client.send(script, script, script);
    assertThat(other.call("incr k")).isEqualTo(":2");
    cluster.advance(2_000);
    assertThat(client.read()).isEqualTo(":1 :3 :4");
  }

  @Test
  void aScriptThatFailsKeepsItsEarlierWrites() {
    assertThat(client.callWords("eval", "redis.call('incr', KEYS[1]) while 1 do end", "1", "k"))
        .startsWith("-ERR");
    assertThat(other.call("get k")).isEqualTo("$1 1");
  }
}
