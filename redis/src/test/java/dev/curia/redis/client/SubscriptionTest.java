package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SubscriptionTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient client = cluster.a.connect();
  private final FakeClient other = cluster.b.connect();

  @Test
  void aMessageReachesChannelsAndPatternsAtAnotherReplica() {
    client.call("subscribe news", "psubscribe n*");
    other.call("publish news hi", "publish other hi");
    assertThat(client.read())
        .isEqualTo("*3 $7 message $4 news $2 hi *4 $8 pmessage $2 n* $4 news $2 hi");
  }

  @Test
  void aSubscriberMayRunCommandsOnlyInResp3() {
    assertThat(client.call("subscribe news", "get k", "ping"))
        .matches(".* -ERR Can't execute 'get'.* \\*2 \\$4 pong \\$0");
    other.call("hello 3", "subscribe news");
    assertThat(other.call("publish news hi")).isEqualTo(":1 >3 $7 message $4 news $2 hi");
  }

  @Test
  void aClientCanFollowAKey() {
    client.call("config set notify-keyspace-events KA", "subscribe __keyspace@0__:mode");
    other.call("set mode on px 10");
    cluster.advance(Clients.TICK_MILLIS);
    assertThat(client.read().replace("*3 $7 message $19 __keyspace@0__:mode ", ""))
        .isEqualTo("$3 set $6 expire $7 expired");
  }

  @Test
  void aSubscriberThatFallsBehindIsDropped() {
    client.call("subscribe news");
    String message = "x".repeat(17 << 20);
    other.callWords("publish", "news", message);
    other.callWords("publish", "news", message);
    cluster.advance(Clients.TICK_MILLIS);
    assertThat(client.closed).isFalse();
    other.call("publish news more");
    assertThat(client.closed).isTrue();
  }

  @Test
  void aSubscriberThatMissedMessagesInASnapshotIsDropped() {
    FakeClient plain = cluster.a.connect();
    client.call("subscribe news");
    cluster.a.installSnapshotOf(cluster.b);
    assertThat(client.closed).isTrue();
    assertThat(plain.closed).isFalse();
  }

  @Test
  void sentinelsNameOneLiveReplicaAndAnnounceASwitch() {
    String question = "sentinel get-master-addr-by-name mine";
    assertThat(other.call(question)).isEqualTo(client.call(question)).isEqualTo("*2 $1 a $4 6379");
    other.call("subscribe +switch-master");
    cluster.unreachable.add("a");
    cluster.advance(3 * Clients.TICK_MILLIS);
    assertThat(other.read()).contains("mine a 6379 b 6379");
    assertThat(cluster.b.connect().call(question)).isEqualTo("*2 $1 b $4 6379");
  }
}
