package dev.curia.verification.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.proto.CampaignResponse;
import dev.curia.etcd.proto.ClaimRequest;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.LeaderKey;
import dev.curia.etcd.proto.LeaderRequest;
import dev.curia.etcd.proto.LeaderResponse;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.LockResponse;
import dev.curia.etcd.proto.ProclaimRequest;
import dev.curia.etcd.proto.UnlockRequest;
import dev.curia.verification.cluster.Curia;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LockTest extends EtcdFixture {
  private static ClaimRequest claim(long lease, String value) {
    return ClaimRequest.newBuilder()
        .setName(bytes("job"))
        .setLease(lease)
        .setValue(bytes(value))
        .build();
  }

  private void awaitContenders(int count) {
    Curia.patiently(count + " contenders")
        .until(() -> client.ask(Methods.RANGE, prefix("job/").build()).getCount() == count);
  }

  @Test
  void aLockGoesToItsWaitersInTurnPastThoseWhoLeave() throws IOException {
    LockResponse first = client.ask(Methods.LOCK, claim(grant(1000), ""));
    var impatient = client.open(Methods.LOCK, new Responses<>());
    impatient.send(claim(grant(1000), ""));
    awaitContenders(2);
    long doomed = grant(1000);
    CompletableFuture<LockResponse> expired = client.call(Methods.LOCK, claim(doomed, ""));
    awaitContenders(3);
    CompletableFuture<LockResponse> last = client.call(Methods.LOCK, claim(0, ""));
    awaitContenders(4);

    impatient.cancel();
    client.ask(Methods.REVOKE, LeaseId.newBuilder().setID(doomed).build());
    assertThatThrownBy(() -> client.await(expired)).hasMessageContaining("session is expired");
    awaitContenders(2);
    assertThat(last).isNotDone();
    long released =
        client
            .ask(Methods.UNLOCK, UnlockRequest.newBuilder().setKey(first.getKey()).build())
            .getHeader()
            .getRevision();
    assertThat(client.await(last).getHeader().getRevision()).isEqualTo(released);
  }

  @Test
  void aLockEndsWithALeaseThatIsNotRenewed() throws IOException {
    client.ask(Methods.LOCK, claim(grant(2), ""));
    ByteString next = client.ask(Methods.LOCK, claim(grant(1000), "")).getKey();

    assertThat(client.ask(Methods.RANGE, prefix("job/").build()).getKvsList())
        .extracting(KeyValue::getKey)
        .containsExactly(next);
  }

  @Test
  void anObserverHearsOfEachLeaderAndProclamation() throws IOException {
    LeaderRequest job = LeaderRequest.newBuilder().setName(bytes("job")).build();
    assertRefused(client, Methods.LEADER, job, "election: no leader");
    LeaderKey first = client.ask(Methods.CAMPAIGN, claim(grant(1000), "one")).getLeader();
    Responses<LeaderResponse> observed = new Responses<>();
    client.open(Methods.OBSERVE, observed).send(job);
    assertThat(observed.take().getKv().getValue()).isEqualTo(bytes("one"));

    CompletableFuture<CampaignResponse> second =
        client.call(Methods.CAMPAIGN, claim(grant(1000), "three"));
    ProclaimRequest proclamation =
        ProclaimRequest.newBuilder().setLeader(first).setValue(bytes("two")).build();
    client.ask(Methods.PROCLAIM, proclamation);
    client.ask(Methods.RESIGN, proclamation);

    assertThat(client.await(second).getLeader().getKey())
        .isEqualTo(client.ask(Methods.LEADER, job).getKv().getKey());
    assertThat(
            Stream.generate(observed::take)
                .limit(2)
                .map(one -> one.getKv().getValue().toStringUtf8()))
        .containsExactly("two", "three");
    assertRefused(client, Methods.PROCLAIM, proclamation, "election: not leader");
  }
}
