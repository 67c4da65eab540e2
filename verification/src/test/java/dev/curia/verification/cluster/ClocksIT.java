package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.params.SetParams;

class ClocksIT extends ClusterFixture {
  private static final Duration LEASE = Duration.ofSeconds(10);

  /** The guarantees let a key expire a little early. */
  private static final Duration LEEWAY = Duration.ofMillis(200);

  @Test
  void clocksThatWereAllAheadLeaveNoTraceInNewKeys() throws IOException {
    ProcessCluster cluster = cluster(3);
    List<FaultyClock> clocks = new ArrayList<>();
    for (Server server : cluster.servers()) {
      clocks.add(new FaultyClock(server));
    }
    cluster.start();

    clocks.forEach(clock -> clock.setAhead(Duration.ofHours(1)));
    for (Server server : cluster.servers()) {
      patiently("a write at " + server + " with the wrong time")
          .until(() -> lifeOfANewKey(server, "early").toMinutes() > 50);
    }
    clocks.forEach(clock -> clock.setAhead(Duration.ZERO));
    awaitHealthy(cluster);

    assertAll(
        () -> assertANewKeyExpiresNormally(cluster.server(0)),
        () -> assertOneHolderUntilADeadline(cluster.server(1), cluster.server(2)),
        () -> assertANewKeyExpiresNormally(restoredFrom(cluster)));
  }

  @Test
  void aSlowClockBesideARestartedReplicaShortensNoLease() throws IOException {
    ProcessCluster cluster = cluster(3);
    Server slow = cluster.server(0);
    Server restarted = cluster.server(1);
    Server absent = cluster.server(2);
    new FaultyClock(slow).setAhead(Duration.ofMinutes(-1));
    cluster.start();
    absent.kill();
    restarted.kill().start().awaitServing();
    slow.awaitServing();

    // These come first: a command with the right time could set a floor that hides a wrong one.
    Lease contested = take(restarted, "first at b");
    Lease heldAtRestarted = take(restarted, "held at b");
    assertAll(
        () -> contested.assertRefusedAt(slow),
        () -> take(slow, "first at a").assertRefusedAt(restarted),
        () -> {
          Lease heldAtSlow = take(slow, "held at a");
          absent.start().awaitServing();
          cluster.servers().forEach(heldAtRestarted::assertRefusedAt);
          cluster.servers().forEach(heldAtSlow::assertRefusedAt);
        });
  }

  private record Lease(String key, Instant askedAt) {
    void assertRefusedAt(Server server) {
      String reply = request(server, key);
      // On a very busy machine it may have run out in earnest.
      if (since(askedAt).compareTo(LEASE.minus(LEEWAY)) < 0) {
        assertThat(reply).as("a second holder of '%s', at %s", key, server).isNull();
      }
    }
  }

  private static Lease take(Server server, String key) {
    var lease = new Lease(key, Instant.now());
    assertThat(request(server, key)).isEqualTo("OK");
    return lease;
  }

  private static String request(Server server, String key) {
    SetParams lease = SetParams.setParams().nx().px(LEASE.toMillis());
    return server.eventually(jedis -> jedis.set(key, server.name(), lease));
  }

  /** Sets a key for a second, and gives how far off its deadline is by this machine's clock. */
  private static Duration lifeOfANewKey(Server server, String key) {
    String script =
        "redis.call('set', KEYS[1], 'v', 'px', 1000) return redis.call('pexpiretime', KEYS[1])";
    long deadline = (Long) server.eventually(jedis -> jedis.eval(script, 1, key));
    return Duration.between(Instant.now(), Instant.ofEpochMilli(deadline));
  }

  private static void assertANewKeyExpiresNormally(Server server) {
    Instant start = Instant.now();
    assertThat(lifeOfANewKey(server, "new")).isLessThan(Duration.ofSeconds(2));
    patiently("expiry").until(() -> get(server, "new") == null);
    assertThat(since(start)).isGreaterThan(Duration.ofSeconds(1).minus(LEEWAY));
  }

  private static void assertOneHolderUntilADeadline(Server first, Server second) {
    SetParams lease = SetParams.setParams().nx().exAt(Instant.now().getEpochSecond() + 600);
    String granted = first.eventually(jedis -> jedis.set("lock", "first", lease));
    String refused = second.eventually(jedis -> jedis.set("lock", "second", lease));
    assertThat(granted).isEqualTo("OK");
    assertThat(refused).as("a second holder").isNull();
  }

  private Server restoredFrom(ProcessCluster old) throws IOException {
    Path backup = directory.resolve("backup");
    succeeds(old.curia("backup", "--server", old.server(0).address(), "" + backup));
    old.close();
    ProcessCluster fresh = cluster(1);
    succeeds(fresh.curia("restore", "--data", "" + fresh.server(0).data(), "" + backup));
    return fresh.start().server(0);
  }

  private static Duration since(Instant start) {
    return Duration.between(start, Instant.now());
  }
}
