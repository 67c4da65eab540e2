package dev.curia.verification.simulator;

import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.proto.WatchEvent;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import dev.curia.verification.etcd.BrokenPromise;
import dev.curia.verification.etcd.Follower;
import dev.curia.verification.etcd.Promises;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Clients of etcd's API: transactions, compactions, and watches that move from replica to replica.
 */
final class EtcdClients implements Workload {
  private static final int MAX_FOLLOWERS = 5;
  private static final long SIBLING = 7;

  private final Cluster cluster;
  private final Promises promises;
  private final Map<Incarnation, EtcdReplica> replicas = new HashMap<>();
  private final SortedMap<Long, List<WatchEvent>> history = new TreeMap<>();
  private final List<Follower> followers = new ArrayList<>();
  private final Map<Follower, EtcdReplica.SimulatedCall<WatchRequest, WatchResponse>> streams =
      new HashMap<>();
  private @Nullable BrokenPromise broken;
  private int inFlight;
  private long finalRevision;

  EtcdClients(Cluster cluster) {
    this.cluster = cluster;
    promises = new Promises(cluster.dice.seed());
  }

  @Override
  public void open(Incarnation incarnation) throws IOException {
    replicas.put(
        incarnation,
        new EtcdReplica(
            cluster,
            incarnation,
            (revision, events) -> {
              if (!history.computeIfAbsent(revision, _ -> events).equals(events)) {
                throw new Violation(
                    "SameExecution", incarnation.machine + " has another revision " + revision);
              }
            }));
  }

  EtcdReplica replica(Incarnation incarnation) {
    return Objects.requireNonNull(replicas.get(incarnation));
  }

  @Override
  public void request(Incarnation incarnation) {
    EtcdReplica replica = replica(incarnation);
    transact(replica, cluster.dice.below(4));
    if (cluster.dice.percent(15)) {
      inFlight++;
      replica
          .call(
              Methods.COMPACT,
              _ -> cluster.note(incarnation.machine, "etcd compaction"),
              _ -> inFlight--)
          .request(promises.compaction());
    }
    if (followers.size() < MAX_FOLLOWERS && cluster.dice.percent(40)) {
      followers.add(promises.follow());
    }
    for (Follower follower : followers) {
      if (!streams.containsKey(follower) || cluster.dice.percent(15)) {
        resume(follower, replica);
      }
      askForProgress(follower, 40);
    }
  }

  /**
   * Each further request goes to any replica at the moment of a reply, when the others know least.
   */
  private void transact(EtcdReplica replica, int further) {
    Promises.Operation operation = promises.begin();
    inFlight++;
    replica
        .call(
            Methods.TXN,
            operation::succeeded,
            failure -> {
              inFlight--;
              if (failure != null) {
                operation.failed(failure);
                cluster.note(replica.incarnation.machine, "etcd failure");
              } else if (further > 0) {
                List<EtcdReplica> running =
                    cluster.machines.stream()
                        .map(machine -> replicas.get(machine.incarnation))
                        .filter(Objects::nonNull)
                        .toList();
                transact(cluster.dice.oneOf(running), further - 1);
                followers.forEach(follower -> askForProgress(follower, 20));
              }
            })
        .request(operation.request);
  }

  private void askForProgress(Follower follower, int percent) {
    if (streams.containsKey(follower) && cluster.dice.percent(percent)) {
      streams.get(follower).request(Follower.progressRequest());
    }
  }

  private void resume(Follower follower, EtcdReplica replica) {
    Optional.ofNullable(streams.get(follower)).ifPresent(Call::end);
    if (!follower.isCompacted()) {
      var stream =
          replica.call(
              Methods.WATCH,
              response -> hear(follower, response, replica),
              _ -> streams.remove(follower));
      streams.put(follower, stream);
      WatchRequest create = follower.resume();
      // The watchers of one stream catch up in turn, and its progress must wait for the last.
      if (cluster.dice.percent(50)) {
        stream.request(
            WatchRequest.newBuilder()
                .setCreateRequest(create.getCreateRequest().toBuilder().setWatchId(SIBLING))
                .build());
      }
      stream.request(create);
    }
  }

  private void hear(Follower follower, WatchResponse response, EtcdReplica replica) {
    if (response.getWatchId() == SIBLING) {
      return;
    }
    String kind = response.getEventsCount() > 0 ? "events" : "progress";
    cluster.note(
        replica.incarnation.machine,
        "etcd watch "
            + (response.getCanceled() ? "compacted" : response.getCreated() ? "created" : kind));
    try {
      follower.hear(response);
    } catch (BrokenPromise e) {
      broken = broken == null ? e : broken;
    }
  }

  @Override
  public void ended(Incarnation incarnation) {
    Optional.ofNullable(replicas.remove(incarnation)).ifPresent(EtcdReplica::hangUp);
  }

  @Override
  public boolean isIdle() {
    return inFlight == 0
        && (finalRevision == 0
            || broken != null
            || followers.stream().allMatch(follower -> follower.hasHeard(finalRevision)));
  }

  @Override
  public byte[] state(Incarnation incarnation) {
    return replica(incarnation).state();
  }

  /** Every watch must now catch up, where it is if its stream has lasted. */
  @Override
  public void conclude(List<Incarnation> incarnations) {
    finalRevision = history.isEmpty() ? 1 : history.lastKey();
    incarnations.forEach(incarnation -> transact(replica(incarnation), 0));
    for (Follower follower : followers) {
      if (!streams.containsKey(follower)) {
        resume(follower, replica(cluster.dice.oneOf(incarnations)));
      }
      askForProgress(follower, 100);
    }
  }

  @Override
  public void check() {
    try {
      if (broken != null) {
        throw broken;
      }
      promises.check(history.values().stream().flatMap(List::stream).toList());
    } catch (BrokenPromise e) {
      throw new Violation(e.promise, e.evidence);
    }
  }
}
