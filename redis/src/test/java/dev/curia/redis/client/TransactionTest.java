package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.data.Keyspace;
import dev.curia.replication.machine.UnavailableException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient client = cluster.a.connect();
  private final FakeClient other = cluster.b.connect();

  @AfterEach
  void replicasAgree() {
    assertThat(cluster.a.dump()).isEqualTo(cluster.b.dump());
  }

  private String commit() {
    return client.call("multi", "incr result", "exec").replace("+OK +QUEUED ", "");
  }

  @Test
  void aPipelinedTransactionIsOneUnitAndGoesOnAfterAnError() {
    assertThat(client.call("multi", "set k v", "incr k", "append k w", "exec"))
        .matches("\\+OK( \\+QUEUED){3} \\*3 \\+OK -ERR value is not an integer .* :2");
    assertThat(cluster.orderedUnits).isEqualTo(1);
  }

  @Test
  void aWatchHoldsWhileNothingChanges() {
    client.call("set k v", "watch k absent");
    other.call("watch k absent", "get k", "set k w nx", "del absent", "set unrelated v");
    assertThat(commit()).isEqualTo("*1 :1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"set k v", "append k w", "del k", "expire k 9", "rename k j", "flushall"})
  void aChangeAtAnotherReplicaAbortsIt(String change) {
    client.call("set k v", "watch k");
    other.call(change, "watch k");
    assertThat(commit()).isEqualTo("*-1");
    assertThat(commit()).isEqualTo("*1 :1");
  }

  @Test
  void aKeyThatCameAndWentAbortsIt() {
    client.call("watch k");
    other.call("set k v", "del k", "watch k");
    assertThat(commit()).isEqualTo("*-1");
  }

  @Test
  void aChangeInsideACollectionAbortsIt() {
    client.call("hset k f 1", "watch k");
    other.call("hincrby k f 1");
    assertThat(commit()).isEqualTo("*-1");
  }

  @Test
  void expiryAbortsIt() {
    client.call("set k v px 10", "watch k");
    cluster.advance(11);
    assertThat(commit()).isEqualTo("*-1");
  }

  @Test
  void aWatchOnAnAbsentKeyIsInvisibleAndIsDroppedInTime() {
    assertThat(client.call("watch k", "dbsize", "keys *", "type k")).isEqualTo("+OK :0 *0 +none");
    cluster.advance(Keyspace.ABSENT_WATCH_MILLIS + 1000);
    assertThat(cluster.a.dump()).isEmpty();
    assertThat(commit()).isEqualTo("*-1");
  }

  @Test
  void aWatchSurvivesASnapshot() {
    client.call("set k v", "watch k absent");
    cluster.a.installSnapshotOf(cluster.b);
    assertThat(commit()).isEqualTo("*1 :1");
  }

  @Test
  void aTransactionPipelinedBehindARefusedWatchDoesNotRun() {
    cluster.hold();
    client.send("watch k", "multi", "incr result");
    cluster.fail(new UnavailableException("no quorum"));
    assertThat(client.call("exec")).isEqualTo("-CLUSTERDOWN no quorum +OK +QUEUED *-1");
  }
}
