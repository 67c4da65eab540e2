package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SentinelTest {
  private static final String QUESTION = "sentinel get-master-addr-by-name mine";

  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient sentinel = cluster.a.connect();
  private final FakeClient user = cluster.b.connect();

  @Test
  void allNameOneLiveReplicaAndAnnounceASwitch() {
    assertThat(sentinel.call(QUESTION)).isEqualTo(user.call(QUESTION)).isEqualTo("*2 $1 b $4 6379");
    sentinel.call("psubscribe *");
    cluster.unreachable.add("b");
    assertThat(cluster.a.connect().call(QUESTION)).isEqualTo("*2 $1 a $4 6379");
    cluster.advance(3 * Clients.TICK_MILLIS);
    assertThat(sentinel.read())
        .containsSubsequence(
            "+sdown", "master mine b 6379", "+switch-master", "mine b 6379 a 6379");

    cluster.advance(3 * Clients.TICK_MILLIS);
    cluster.unreachable.clear();
    cluster.advance(2_000);
    assertThat(sentinel.read()).as("the old master's return").isEmpty();
    assertThat(user.call(QUESTION)).isEqualTo("*2 $1 a $4 6379");
  }

  @Test
  void aReplicaWithNoQuorumNamesAnotherAndClosesOnlyForHostsThatUseSentinel() {
    user.call("set k 1");
    cluster.serving = false;
    cluster.advance(5_000);
    assertThat(user.closed).isFalse();
    cluster.serving = true;
    sentinel.call(QUESTION);
    cluster.advance(Clients.TICK_MILLIS);

    cluster.serving = false;
    FakeClient operator = cluster.b.connect();
    cluster.advance(1_000);
    assertThat(user.closed).isFalse();
    cluster.advance(1_000);
    assertThat(user.closed).isTrue();
    assertThat(operator.call(QUESTION)).isEqualTo("*2 $1 a $4 6379");
  }

  @Test
  void aMasterThatIsToStopFirstHasAnotherNamed() {
    sentinel.call(QUESTION, "subscribe +switch-master");
    user.call("set k 1");
    FakeClient poller = cluster.a.connect();
    poller.call(QUESTION);
    boolean[] mayStop = {false};
    cluster.b.clients.stepAside(() -> mayStop[0] = true);
    cluster.advance(Clients.TICK_MILLIS);
    assertThat(sentinel.read()).contains("mine b 6379 a 6379");
    assertThat(user.call("incr k")).isEqualTo(":2");
    assertThat(poller.call(QUESTION)).isEqualTo("*2 $1 b $4 6379");
    assertThat(cluster.a.connect().call(QUESTION)).isEqualTo("*2 $1 a $4 6379");
    assertThat(mayStop[0]).isFalse();
    cluster.advance(1_000);
    assertThat(mayStop[0]).isTrue();
  }

  @Test
  void aClientThatGreetsACutOffSentinelIsNotHeldThere() {
    sentinel.call(QUESTION);
    cluster.advance(Clients.TICK_MILLIS);
    cluster.serving = false;
    FakeClient greeter = cluster.b.connect();
    assertThat(greeter.call("ping")).startsWith("-CLUSTERDOWN");
    cluster.advance(2_000);
    assertThat(greeter.closed).isTrue();
  }
}
