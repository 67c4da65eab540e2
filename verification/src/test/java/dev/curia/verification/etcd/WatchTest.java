package dev.curia.verification.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.WatchCancelRequest;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WatchTest extends EtcdFixture {
  private static final String LARGE = "v".repeat(100_000);

  /** Its loop is its own, so that the other connections go on while it does not read. */
  private Responses<WatchResponse> stalledWatch(Connections own, CompletableFuture<?> until)
      throws IOException {
    Responses<WatchResponse> responses = new Responses<>();
    own.connect()
        .open(
            Methods.WATCH,
            new EtcdClient.Listener<WatchResponse>() {
              @Override
              public void response(WatchResponse response) {
                responses.response(response);
                until.join();
              }

              @Override
              public void ended(EtcdException failure) {
                responses.ended(failure);
              }
            })
        .send(create(watchOf("k")));
    assertThat(responses.take().getCreated()).isTrue();
    return responses;
  }

  @Test
  void aSlowWatcherFallsBehindAndMissesNothing() throws IOException {
    CompletableFuture<Void> reading = new CompletableFuture<>();
    try (Connections own = new Connections(curia.address())) {
      Responses<WatchResponse> slow = stalledWatch(own, reading);
      // This is more than all clients together may hold.
      for (int i = 0; i < 120; i++) {
        put("k", LARGE);
      }
      reading.complete(null);
      List<Long> heard = new ArrayList<>();
      while (heard.size() < 120) {
        slow.take().getEventsList().forEach(event -> heard.add(event.getKv().getVersion()));
      }
      assertThat(heard).isEqualTo(LongStream.rangeClosed(1, 120).boxed().toList());
    }
  }

  @Test
  void compactionCancelsAWatcherThatIsBehind() throws IOException {
    CompletableFuture<Void> reading = new CompletableFuture<>();
    try (Connections own = new Connections(curia.address())) {
      Responses<WatchResponse> slow = stalledWatch(own, reading);
      for (int i = 0; i < 60; i++) {
        put("k", LARGE);
      }
      compact(61);
      reading.complete(null);
      assertThat(
              Stream.generate(slow::take)
                  .filter(WatchResponse::getCanceled)
                  .findFirst()
                  .orElseThrow()
                  .getCompactRevision())
          .isEqualTo(61);
    }
  }

  @Test
  void aHugeRevisionComesInFragmentsOrNotAtAll() throws IOException {
    for (int i = 0; i < 40; i++) {
      put("k" + i, LARGE);
    }
    Responses<WatchResponse> whole = watch(client, watchOf("k").setPrevKv(true));
    Responses<WatchResponse> inParts =
        watch(client, watchOf("k").setPrevKv(true).setFragment(true));
    deletePrefix("k");

    assertThat(whole.take().getCancelReason()).contains("over the limit", "fragments");
    List<WatchResponse> parts = Stream.generate(inParts::take).limit(4).toList();
    assertThat(parts)
        .extracting(WatchResponse::getFragment)
        .containsExactly(true, true, true, false);
    assertThat(parts.stream().flatMap(part -> part.getEventsList().stream()))
        .hasSize(40)
        .allMatch(event -> event.getPrevKv().getValue().size() == LARGE.length());
  }

  @Test
  void progressWaitsForAWatcherThatHasBeenFurther() throws IOException {
    Responses<WatchResponse> responses = new Responses<>();
    var stream = client.open(Methods.WATCH, responses);
    stream.send(create(watchOf("k").setStartRevision(4)));
    stream.send(Follower.progressRequest());
    responses.take();
    put("other", "");
    put("other", "");

    assertThat(responses.take())
        .matches(
            progress -> progress.getWatchId() == -1 && progress.getHeader().getRevision() == 3);
  }

  @Test
  void watchersHaveIdsAndAreCancelledByThem() throws IOException {
    Responses<WatchResponse> responses = new Responses<>();
    var stream = client.open(Methods.WATCH, responses);
    Stream.of(
            watchOf("k").setWatchId(1),
            watchOf("k").setWatchId(1),
            watchOf("k"),
            watchOf("k"),
            watchOf("k").setRangeEnd(bytes("a")))
        .forEach(request -> stream.send(create(request)));
    assertThat(
            Stream.generate(responses::take)
                .limit(5)
                .map(one -> one.getWatchId() + one.getCancelReason()))
        .containsExactly(
            "1",
            "-1mvcc: duplicate watch ID provided on the WatchStream",
            "0",
            "2",
            "-1mvcc: watcher range is empty");
    for (long id : List.of(1, 0)) {
      stream.send(
          WatchRequest.newBuilder()
              .setCancelRequest(WatchCancelRequest.newBuilder().setWatchId(id))
              .build());
      assertThat(responses.take()).matches(one -> one.getCanceled() && one.getWatchId() == id);
    }
    put("k", "");
    assertThat(responses.take().getWatchId()).isEqualTo(2);
  }

  @Test
  void aStopEndsAWatchSoThatItsClientMoves() {
    Responses<WatchResponse> responses = watch(client, watchOf("k"));
    curia.server.close();
    assertThatThrownBy(responses::take).hasMessage("etcdserver: server stopped");
  }
}
