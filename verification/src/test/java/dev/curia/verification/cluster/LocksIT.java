package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The usual Redis lock, with a fencing token. */
class LocksIT extends ClusterFixture {
  private static final String ACQUIRE =
      "if redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) then"
          + " return redis.call('incr', KEYS[2]) end return 0";
  private static final String RENEW =
      "if redis.call('get', KEYS[1]) == ARGV[1] then"
          + " return redis.call('pexpire', KEYS[1], ARGV[2]) end return 0";
  private static final Duration LEASE = Duration.ofSeconds(4);

  @Test
  void theHolderRenewsThroughAnotherReplicaAndTokensOnlyRise() throws IOException {
    ProcessCluster cluster = cluster(3).start();
    long first = run(ACQUIRE, cluster.server(0), "holder");
    assertThat(first).isPositive();

    cluster.server(0).kill();
    assertThat(run(RENEW, cluster.server(1), "holder")).isOne();
    assertThat(run(ACQUIRE, cluster.server(2), "rival")).isZero();

    Server returned = cluster.server(0).start();
    long second = patiently("expiry").until(() -> run(ACQUIRE, returned, "rival"), t -> t != 0);
    assertThat(second).isGreaterThan(first);
    assertThat(run(RENEW, cluster.server(1), "holder")).isZero();
  }

  @ParameterizedTest(name = "frozen: {0}")
  @ValueSource(booleans = {false, true})
  void aStalledReplicaDoesNotExpireALockRenewedElsewhere(boolean frozen) throws IOException {
    ProcessCluster cluster = cluster(3);
    Server stalled = cluster.server(0);
    var disk = new FaultyDisk(stalled);
    cluster.start();
    assertThat(run(ACQUIRE, stalled, "holder")).isPositive();
    Instant firstDeadline = Instant.now().plus(LEASE);

    disk.slowDown();
    if (frozen) {
      stalled.freeze();
    }
    patiently("the deadline that the stalled replica knows")
        .until(() -> {
          assertThat(run(RENEW, cluster.server(1), "holder")).isOne();
          return Instant.now().isAfter(firstDeadline);
        });
    disk.mend();
    stalled.thaw();

    var rival =
        CompletableFuture.supplyAsync(
            () -> run(ACQUIRE, stalled, "rival"), Thread.ofPlatform()::start);
    patiently("the stalled replica's answer")
        .until(() -> {
          assertThat(run(RENEW, cluster.server(1), "holder")).isOne();
          return rival.isDone();
        });
    assertThat(rival.join()).isZero();
  }

  private static long run(String script, Server server, String owner) {
    List<String> arguments = List.of(owner, Long.toString(LEASE.toMillis()));
    return (Long)
        server.eventually(jedis -> jedis.eval(script, List.of("lock", "token"), arguments));
  }
}
