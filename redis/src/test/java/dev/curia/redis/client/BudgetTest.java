package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.client.shared.Admission;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.replication.server.Room;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetTest {
  private static final int MIB = 1 << 20;

  private final FakeCluster cluster = new FakeCluster(Room.NO_LIMIT, 480L * MIB, Passwords.NONE);
  private final FakeClient client = cluster.a.connect();
  private final FakeClient other = cluster.b.connect();

  private static String[] times(int count, String... requests) {
    return Collections.nCopies(count, List.of(requests)).stream()
        .flatMap(List::stream)
        .toArray(String[]::new);
  }

  @Test
  void aTransactionPastTheLimitOnWorkChangesNothing() {
    client.call("multi", "incr n");
    client.call(times(5_000, "eval 'while true do end' 0"));
    assertThat(client.call("exec")).startsWith("-ERR the request is over the limit on work");
    assertThat(other.call("exists n")).isEqualTo(":0");
  }

  @Test
  void whatATransactionFreesStillCountsAsItsWorkingMemory() {
    client.call("multi");
    client.call(times(700, "setbit tmp 16000000 1", "del tmp"));
    assertThat(client.call("exec")).contains("limit of 160 MiB of working memory");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "eval 'error()' 1 k",
        "eval 'for i = 1, 2000 do end' 1 k",
        "get large",
        "keys nothing",
        "brpop nothing 0.001"
      })
  void theBytesLoggedForAPipelineAreInProportionToIt(String request) {
    client.callWords("set", "large", "x".repeat(400_000));
    client.call(
        IntStream.range(0, 1_000).mapToObj(i -> "set key" + i + " v").toArray(String[]::new));
    cluster.orderedBytes = 0;
    client.send(times(2_000, request, "incr n"));
    while (!other.call("get n").endsWith(" 2000")) {
      client.read();
      cluster.advance(10);
    }
    assertThat(cluster.orderedBytes).isLessThan(8 * 2_000L * (request.length() + 60));
  }

  @Test
  void aCostlyReadRunsOnlyWhereItsReplyIsWanted() {
    client.call(
        IntStream.range(0, 2_000).mapToObj(i -> "set key" + i + " v").toArray(String[]::new));
    cluster.a.pulses = 0;
    cluster.b.pulses = 0;
    assertThat(client.call("keys nothing", "keys key1999")).isEqualTo("*0 *1 $7 key1999");
    assertThat(cluster.a.pulses).isPositive();
    assertThat(cluster.b.pulses).isZero();
  }

  @Test
  void heavyRequestsOfAllReplicasRunOneAtATime() {
    String heavy = "eval 'for i = 1, 3e6 do end return redis.call(\"incr\", KEYS[1])' 1 n";
    cluster.hold();
    client.send(heavy);
    other.send(heavy);
    cluster.release();
    assertThat(client.read() + other.read()).isEqualTo(":1");
    cluster.advance(1_000);
    assertThat(client.read() + other.read()).isEqualTo(":2");
  }

  @Test
  void tooManyHeavyRequestsAreRefused() {
    cluster.hold();
    List<FakeClient> crowd =
        Stream.generate(cluster.a::connect).limit(Admission.MAX_HEAVY_WAITING + 2).toList();
    String[] words =
        Stream.concat(Stream.of("del"), Stream.of(times(25_000, "k"))).toArray(String[]::new);
    List<String> replies = crowd.stream().map(one -> one.callWords(words)).toList();
    assertThat(replies.get(0)).isEmpty();
    assertThat(replies.get(replies.size() - 1))
        .isEqualTo("-CLUSTERDOWN too many costly requests are waiting");
  }

  @Test
  void aMessageForManySubscribersIsHeldOnce() {
    List<FakeClient> subscribers = Stream.generate(cluster.b::connect).limit(100).toList();
    subscribers.forEach(one -> one.call("subscribe news"));
    client.callWords("publish", "news", "m".repeat(MIB));
    assertThat(
            cluster.b.clients.shared.subscriptions.heldBytes
                + cluster.b.clients.connections.bufferedBytes)
        .isBetween((long) MIB, 5L * MIB);
    for (FakeClient subscriber : subscribers) {
      long length = 0;
      for (String piece = subscriber.read(); !piece.isEmpty(); piece = subscriber.read()) {
        length += piece.chars().filter(letter -> letter == 'm').count();
      }
      assertThat(length).isEqualTo(MIB + 1);
    }
    assertThat(cluster.b.clients.shared.subscriptions.heldBytes).isZero();
  }

  @Test
  void aSubscriberWhosePatternsTakeTooLongIsDropped() {
    other.callWords("psubscribe", "*" + "a".repeat(4_000) + "b");
    assertThat(client.callWords("publish", "a".repeat(MIB), "m")).isEqualTo(":0");
    assertThat(other.closed).isTrue();
  }

  @Test
  void aFlushEndsVeryManyWatchesOfAbsentKeys() {
    client.callWords(
        Stream.concat(Stream.of("watch"), IntStream.range(0, 2_000).mapToObj(i -> "k" + i))
            .toArray(String[]::new));
    other.call("flushall");
    assertThat(cluster.a.machine.dataBytes()).isZero();
    assertThat(client.call("multi", "set k1 v", "exec")).endsWith("*-1");
  }
}
