package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.verification.redis.RespClient;
import dev.curia.verification.redis.RespValue;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;

/** What Redis clients may count on while replicas are far apart, lag or are cut off. */
class DistantClientsIT extends ClusterFixture {
  private static final int ROUNDS = 30;
  private static final String UNLOCK =
      "if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('publish', ARGV[2], 1) return redis.call('del', KEYS[1]) end";

  @Test
  void lockScriptsAtDifferentSitesCommute() throws IOException {
    ProcessCluster cluster = cluster(3).proxied();
    for (Server server : cluster.servers()) {
      cluster.othersThan(server).forEach(to -> cluster.delay(server, to, Duration.ofMillis(30)));
    }
    String sha = cluster.start().server(0).eventually(jedis -> jedis.scriptLoad(UNLOCK));
    String strayingSha =
        cluster
            .server(0)
            .call(jedis -> jedis.scriptLoad("return redis.call('incr', KEYS[1] .. ':w')"));
    assertThat(fastShare(cluster, sha)).isGreaterThan(0.9);
    fastShare(cluster, strayingSha);
    assertThat(get(cluster.server(1), "lock:a:w")).isEqualTo("" + ROUNDS);
  }

  /**
   * The share of units that are decided in one round trip, while every site runs the script on a
   * key of its own.
   */
  private static double fastShare(ProcessCluster cluster, String sha) {
    ToLongFunction<String> total =
        field ->
            cluster.servers().stream().mapToLong(server -> server.info("commands_" + field)).sum();
    long start = System.nanoTime();
    long fast = -total.applyAsLong("fast");
    long slow = -total.applyAsLong("slow") - total.applyAsLong("retried");
    cluster.servers().stream()
        .map(server ->
            CompletableFuture.runAsync(
                () ->
                    server.call(jedis -> {
                      for (int i = 0; i < ROUNDS; i++) {
                        jedis.set("lock:" + server, "owner");
                        jedis.evalsha(sha, 1, "lock:" + server, "owner", "released");
                      }
                      return true;
                    }),
                Thread::startVirtualThread))
        .toList()
        .forEach(CompletableFuture::join);
    fast += total.applyAsLong("fast");
    slow += total.applyAsLong("slow") + total.applyAsLong("retried");
    System.out.printf(
        "%d of %d units were fast; each took %d ms%n",
        fast, fast + slow, (System.nanoTime() - start) / 2_000_000 / ROUNDS);
    return (double) fast / (double) (fast + slow);
  }

  @Test
  void aLaggingReplicasSubscriberHearsAPublisherInOrderAndNothingFromBefore() throws IOException {
    ProcessCluster cluster = cluster(3).proxied();
    cluster.delay(cluster.server(0), cluster.server(2), Duration.ofMillis(20));
    cluster.start();
    try (RespClient publisher = new RespClient(cluster.server(0).port());
        RespClient subscriber = new RespClient(cluster.server(2).port())) {
      for (int round = 0; round < ROUNDS; round++) {
        assertThat(publisher.call("publish", "odd", "before").text()).isEqualTo("0");
        subscriber.pipeline(List.of(List.of("subscribe", "odd"), List.of("subscribe", "even")));
        for (int i = 0; i < 10; i++) {
          assertThat(publisher.call("publish", i % 2 == 0 ? "even" : "odd", "" + i).text())
              .isEqualTo("1");
        }
        for (int i = 0; i < 10; i++) {
          assertThat(subscriber.read().elements().getLast().text()).isEqualTo("" + i);
        }
        subscriber.pipeline(List.of(List.of("unsubscribe", "odd"), List.of("unsubscribe", "even")));
      }
    }
  }

  @Test
  void aUserWorksAtOnceAtALaggingReplicaAndEndsThere() throws IOException {
    ProcessCluster cluster = cluster(3).proxied();
    cluster.delay(cluster.server(0), cluster.server(2), Duration.ofMillis(100));
    try (RespClient admin = new RespClient(cluster.start().server(0).port());
        RespClient app = new RespClient(cluster.server(2).port())) {
      admin.call("acl", "setuser", "app", "on", ">secret", "~*", "+get");
      assertThat(app.call("auth", "app", "secret").text()).isEqualTo("OK");
      admin.call("acl", "setuser", "app", "+set", "-get");
      assertThat(app.call("get", "k").text()).startsWith("NOPERM");
      admin.call("acl", "setuser", "app", "+get");
      assertThat(app.call("get", "k").type()).isEqualTo('_');
      admin.call("acl", "deluser", "app");
      assertThatThrownBy(app::read).isInstanceOf(EOFException.class);
    }
  }

  @Test
  void aProposedRequestWaitsOutACutThatALaterOneIsRefusedIn() throws IOException {
    ProcessCluster cluster = cluster(3).proxied().start();
    Server server = cluster.server(0);
    try (RespClient client = new RespClient(server.port())) {
      client.call("incr", "count");
      cluster.isolate(server);
      client.send(List.of(List.of("incr", "count")));
      assertRefusesToRead(server, "k");
      assertRefusesToRead(server, "k");
      cluster.heal();
      RespValue reply = client.read();
      // If the replica knew of the cut before the request came, it did not propose it.
      assertThat(reply.text()).matches("2|CLUSTERDOWN.*");
      assertThat(get(server, "count")).isEqualTo(reply.type() == '-' ? "1" : "2");
    }
  }
}
