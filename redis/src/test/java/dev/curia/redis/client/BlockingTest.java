package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.machine.UnavailableException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlockingTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient client = cluster.a.connect();
  private final FakeClient other = cluster.b.connect();

  @AfterEach
  void replicasAgree() {
    assertThat(cluster.a.dump()).isEqualTo(cluster.b.dump());
  }

  @Test
  void aPushAtAnotherReplicaWakesAPopAndThenTheRequestsBehindIt() {
    assertThat(client.call("incr k", "blpop queue 0", "incr k")).isEqualTo(":1");
    other.call("rpush queue job");
    assertThat(client.read()).isEqualTo("*2 $5 queue $3 job :2");
  }

  @Test
  void eachElementGoesToOneClient() {
    client.send("bzpopmin queue 0");
    other.send("bzpopmin queue 0");
    FakeClient producer = cluster.a.connect();
    producer.call("zadd queue 1 first");
    assertThat(client.read() + other.read()).isEqualTo("*3 $5 queue $5 first $1 1");
    producer.call("zadd queue 2 second");
    assertThat(client.read() + other.read()).isEqualTo("*3 $5 queue $6 second $1 2");
  }

  @Test
  void theWaitersOfOneReplicaAreServedInOrder() {
    FakeClient second = cluster.a.connect();
    client.send("blpop queue 0");
    second.send("blpop queue 0");
    other.call("rpush queue 1 2");
    assertThat(client.read()).endsWith("$1 1");
    assertThat(second.read()).endsWith("$1 2");
  }

  @Test
  void aPopPipelinedBehindItsPushDoesNotJumpTheQueue() {
    FakeClient late = cluster.a.connect();
    client.send("blpop queue 0");
    assertThat(late.call("rpush queue job", "blpop queue 0")).isEqualTo(":1");
    assertThat(client.read()).endsWith("job");
  }

  @Test
  void aChainOfMovesRunsBeforeThePushersNextRequest() {
    FakeClient second = cluster.a.connect();
    client.send("brpoplpush first second 0");
    second.send("brpoplpush second third 0");
    assertThat(
            cluster.a.connect().call("rpush first job", "client id", "llen third", "llen second"))
        .endsWith(":1 :0");
  }

  @Test
  void theEndOfAChainDoesNotTakeAnEarlierWaitersElement() {
    FakeClient earlier = cluster.a.connect();
    FakeClient last = cluster.a.connect();
    client.send("brpoplpush first third 0");
    earlier.send("blpop second 0");
    last.send("blpop second third 0");
    other.call("multi", "rpush first 1", "rpush second 2", "exec");
    assertThat(earlier.read()).isEqualTo("*2 $6 second $1 2");
    assertThat(last.read()).isEqualTo("*2 $5 third $1 1");
  }

  @Test
  void aPopGivesUpAtItsTimeout() {
    client.send("blpop queue 0.5", "ping");
    cluster.advance(499);
    assertThat(client.read()).isEmpty();
    cluster.advance(1);
    assertThat(client.read()).isEqualTo("*-1 +PONG");
  }

  @Test
  void aTimeoutWaitsForThePopInFlight() {
    client.send("blpop queue 0.05");
    cluster.hold();
    other.send("rpush queue job");
    cluster.a.clients.shared.waiters.wakeAll();
    cluster.advance(60);
    assertThat(client.read()).isEmpty();
    cluster.release();
    assertThat(client.read()).isEqualTo("*2 $5 queue $3 job");
  }

  @Test
  void aClientThatLeftTakesNothing() {
    client.send("blpop queue 0");
    client.connection.inputEnded();
    other.call("rpush queue job");
    assertThat(other.call("llen queue")).isEqualTo(":1");
  }

  @Test
  void aWaiterIsToldWhenTheQuorumIsLost() {
    client.send("blpop queue 0");
    cluster.serving = false;
    cluster.hold();
    cluster.advance(Clients.TICK_MILLIS);
    cluster.fail(new UnavailableException("no quorum"));
    assertThat(client.read()).isEqualTo("-CLUSTERDOWN no quorum");
  }

  @Test
  void aSnapshotWakesAPop() {
    FakeCluster ahead = new FakeCluster();
    ahead.a.connect().call("rpush queue job");
    client.send("blpop queue 0");
    cluster.b.installSnapshotOf(ahead.a);
    cluster.a.installSnapshotOf(ahead.a);
    assertThat(client.read()).isEqualTo("*2 $5 queue $3 job");
  }
}
