package dev.curia.verification.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.EtcdMachine;
import dev.curia.etcd.machine.Kind;
import dev.curia.testkit.TestCluster;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The machine's indexes are built again at each start, and must then behave as those that never
 * were.
 */
class EtcdReplicasTest {
  private static final Map<Method<?, ?>, Kind> KINDS =
      Map.of(
          Methods.PUT,
          Kind.PUT,
          Methods.TXN,
          Kind.TXN,
          Methods.DELETE_RANGE,
          Kind.DELETE_RANGE,
          Methods.GRANT,
          Kind.GRANT,
          Methods.REVOKE,
          Kind.REVOKE,
          Methods.KEEP_ALIVE,
          Kind.RENEW,
          Methods.COMPACT,
          Kind.COMPACT,
          Methods.ROLE_ADD,
          Kind.ROLE_ADD,
          Methods.GRANT_PERMISSION,
          Kind.GRANT_PERMISSION);

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void replicasAgreeOnEveryOutcomeAndOnTheMemoryThroughRestarts(long seed) {
    Random random = new Random(seed);
    RandomRequests requests = new RandomRequests(random);
    Map<String, EtcdMachine> machines = new TreeMap<>();
    try (var cluster =
        TestCluster.of(
            seed,
            3,
            name -> machines.merge(name, new EtcdMachine(), (_, fresh) -> fresh).describe())) {
      for (int round = 0; round < 12; round++) {
        Stream.generate(() -> random.nextInt(25) == 0 ? requests.compaction() : requests.next())
            .filter(request -> KINDS.containsKey(request.method()))
            .limit(100)
            .map(request ->
                cluster
                    .anyReplica()
                    .submit(
                        new Command(
                            KINDS.get(request.method()), Caller.ANONYMOUS, request.message())))
            .toList()
            .forEach(CompletableFuture::join);
        cluster.restart(cluster.names().get(round % 3));
        cluster.heal();
        assertThat(cluster.await(cluster.anyReplica().verify()).agree()).isTrue();
        assertThat(machines.values().stream().map(EtcdMachine::dataBytes).distinct()).hasSize(1);
        requests.sawRevision(machines.get("a").data().history().revision());
      }
      assertThat(machines.get("a").data().history().compacted()).isGreaterThan(100);
    }
  }
}
