package dev.curia.verification.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.replication.model.Limits;
import dev.curia.replication.platform.Event;
import dev.curia.testkit.world.Dice;
import dev.curia.verification.etcd.Follower;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a loss of quorum does to leases and streams, in simulated time. */
class EtcdOutageTest {
  private static final long SECOND = 1_000_000;

  private final Set<String> cutOff = new HashSet<>();
  private final List<Event> events = new ArrayList<>();
  private final Cluster cluster =
      new Cluster(
          new Dice(1),
          new Calm(
              (from, to) ->
                  cutOff.contains(from.name) || cutOff.contains(to.name) ? Weather.LOST : 500,
              200,
              1_000));
  private final EtcdClients clients = new EtcdClients(cluster);

  @BeforeEach
  void start() {
    cluster.limits = Limits.DEFAULT.withShortLog();
    cluster.watchers.add(_ -> (event, _) -> events.add(event));
    cluster.launch(3, clients);
    cluster.await("the cluster forms", cluster::isServing);
  }

  private EtcdReplica first() {
    return clients.replica(cluster.machine("a").incarnation);
  }

  private <Q extends Message, R extends Message> R ask(Method<Q, R> method, Q request) {
    List<R> responses = new ArrayList<>();
    first().call(method, responses::add, _ -> {}).request(request);
    cluster.await(method + " is answered", () -> !responses.isEmpty());
    return responses.getFirst();
  }

  private void freeze(String names, long micros) {
    Stream.of(names.split(" ", -1))
        .forEach(name -> cluster.machine(name).incarnation.pause(micros));
  }

  private int leases() {
    return ask(Methods.LEASES, Empty.getDefaultInstance()).getLeasesCount();
  }

  /** In the last case the deadline passes before the replica that runs has noticed anything. */
  @ParameterizedTest
  @CsvSource({"b c, 100", "a b c, 100", "b c, 2990"})
  void aLeaseGetsItsTimeBackAfterAnOutage(String frozen, long afterMillis) {
    cluster.timeline.runFor(4 * SECOND);
    ask(Methods.GRANT, LeaseGrantRequest.newBuilder().setTTL(3).build());
    cluster.timeline.runFor(afterMillis * 1_000);
    freeze(frozen, 6 * SECOND);
    cluster.timeline.runFor(6 * SECOND + 5 * SECOND / 2);
    assertThat(leases()).isOne();

    cluster.timeline.runFor(2 * SECOND);
    assertThat(leases()).isZero();
  }

  @Test
  void aLeaseEndsOnTimeAfterItsLastRenewalThoughAReplicaIsLost() {
    long id = ask(Methods.GRANT, LeaseGrantRequest.newBuilder().setTTL(3).build()).getID();
    cluster.retire(cluster.machine("c"));
    cluster.timeline.runFor(2 * SECOND);
    ask(Methods.KEEP_ALIVE, LeaseId.newBuilder().setID(id).build());
    cluster.timeline.runFor(29 * SECOND / 10);
    assertThat(leases()).isOne();

    cluster.timeline.runFor(SECOND / 2);
    assertThat(leases()).isZero();
  }

  @Test
  void aWatchGoesOnAcrossASnapshot() {
    ByteString key = ByteString.copyFromUtf8("k");
    List<Long> heard = new ArrayList<>();
    clients
        .replica(cluster.machine("c").incarnation)
        .call(
            Methods.WATCH,
            response ->
                response.getEventsList().forEach(event -> heard.add(event.getKv().getVersion())),
            _ -> {})
        .request(
            WatchRequest.newBuilder()
                .setCreateRequest(WatchCreateRequest.newBuilder().setKey(key))
                .build());
    cluster.timeline.runFor(SECOND);
    PutRequest put =
        PutRequest.newBuilder().setKey(key).setValue(ByteString.copyFrom(new byte[20_000])).build();
    cutOff.add("c");
    cluster.timeline.runFor(SECOND);
    IntStream.range(0, 200).forEach(_ -> ask(Methods.PUT, put));
    cutOff.clear();
    cluster.await("c has a snapshot", () -> events.contains(Event.SNAPSHOT_INSTALLED));
    ask(Methods.PUT, put);

    cluster.await("the last event", () -> heard.contains(201L));
    assertThat(heard).isEqualTo(LongStream.rangeClosed(1, 201).boxed().toList());
  }

  @Test
  void onlyAStreamThatAsksForALeaderEndsWithoutAQuorum() {
    List<String> endings = new ArrayList<>();
    for (boolean asks : List.of(true, false)) {
      var stream =
          first().call(Methods.WATCH, _ -> {}, failure -> endings.add(asks + " " + failure.text));
      stream.needsQuorum = asks;
      stream.request(Follower.progressRequest());
    }
    freeze("b c", 10 * SECOND);
    cluster.timeline.runFor(2 * SECOND);
    assertThat(endings).isEmpty();

    cluster.timeline.runFor(5 * SECOND);
    assertThat(endings).containsExactly("true etcdserver: no leader");
  }
}
