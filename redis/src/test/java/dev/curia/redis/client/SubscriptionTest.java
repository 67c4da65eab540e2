package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.client.shared.Passwords;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.server.Room;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
    assertThat(other.call("publish news hi")).isEqualTo(":2 >3 $7 message $4 news $2 hi");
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
  void countsCoverTheClusterAlsoInScripts() {
    client.call("subscribe news old", "psubscribe n*", "ssubscribe news", "unsubscribe old");
    cluster.b.connect().call("subscribe news");
    assertThat(
            other.call(
                "pubsub numsub news old",
                "pubsub channels",
                "pubsub numpat",
                "publish news 1",
                "spublish news 1"))
        .isEqualTo("*4 $4 news :2 $3 old :0 *1 $4 news :1 :3 :1");
    assertThat(other.call("eval 'return redis.call(\"publish\", \"news\", 1)' 1 k"))
        .isEqualTo(":3");
    client.connection.close();
    cluster.settle();
    assertThat(other.call("publish news 1", "dbsize")).isEqualTo(":1 :0");
  }

  @Test
  void aSubscriptionHearsNothingThatIsOrderedBeforeItAndIsConfirmedFirst() {
    cluster.hold();
    other.send("publish news early");
    client.send("subscribe news", "subscribe more", "ping");
    cluster.b.connect().send("publish news late");
    assertThat(client.read()).isEmpty();
    cluster.release();
    assertThat(client.read())
        .matches("\\*3 \\$9 subscribe \\$4 news :1 \\*3 \\$9 subscribe \\$4 more :2 .* late.*")
        .doesNotContain("early");
  }

  @Test
  void aSubscriptionWithNoQuorumIsNotConfirmed() {
    cluster.hold();
    client.send("subscribe news");
    cluster.fail(new UnavailableException("no quorum"));
    assertThat(client.read()).isEqualTo("-CLUSTERDOWN no quorum");
    assertThat(client.closed).isTrue();
  }

  @Test
  void aReplicaThatWasTakenForDeadTellsItsCountsAgain() {
    client.call("subscribe news");
    cluster.unreachable.add("a");
    int before = cluster.orderedUnits;
    cluster.advance(10_000);
    assertThat(cluster.orderedUnits - before).as("one end, and one new start").isEqualTo(2);
    assertThat(other.call("publish news 1")).isEqualTo(":1");
  }

  @Test
  void aDeadReplicasSubscribersAreNoLongerCounted() {
    client.call("subscribe news");
    cluster.a.clients.finish();
    cluster.hold();
    cluster.advance(1_000);
    cluster.fail(new UnavailableException("it is dead"));
    assertThat(other.call("pubsub numsub news")).endsWith(":1");
    cluster.unreachable.add("a");
    cluster.advance(2_000);
    assertThat(other.call("pubsub numsub news")).endsWith(":0");
  }

  @Test
  void manyChannelsAreRegisteredInPartsAndAFullMemoryStopsNoSubscriber() {
    String channels =
        IntStream.range(0, 5_000).mapToObj(i -> " c" + i).collect(Collectors.joining());
    assertThat(client.call("subscribe" + channels)).startsWith("*3 $9 subscribe $2 c0 :1");
    assertThat(other.call("publish c4999 1")).isEqualTo(":1");

    FakeCluster small = new FakeCluster(10_000, Room.NO_LIMIT, Passwords.NONE);
    FakeClient listener = small.a.connect();
    listener.call("subscribe" + channels.substring(0, channels.indexOf(" c300")));
    small.b.connect().call("publish c299 hi");
    assertThat(listener.read()).endsWith("hi");
  }
}
