package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchEvent;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import dev.curia.replication.config.Address;
import dev.curia.verification.etcd.Follower;
import dev.curia.verification.etcd.Promises;
import dev.curia.verification.etcd.Responses;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What etcd promises, on real processes that are killed, frozen, cut off and wiped. */
@Tag("patient")
class EtcdFaultsIT extends ClusterFixture {
  private static final Duration CLIENT_PATIENCE = Duration.ofSeconds(1);

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final Promises promises = new Promises(1);
  private ProcessCluster cluster;
  private volatile boolean isWriting = true;
  private volatile long lastRevision = Long.MAX_VALUE;

  private EtcdClient connect(Random random) throws IOException {
    LockSupport.parkNanos(20_000_000);
    return EtcdClient.connect(
            loop, Address.parse(cluster.server(random.nextInt(3)).address()), null)
        .waiting(CLIENT_PATIENCE);
  }

  @Test
  void keysAreLinearizableAndWatchesMissNothing() throws Exception {
    closeLater(() -> loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly());
    cluster = cluster(3).etcd().proxied();
    cluster.server(1).flags("--io-threads=2");
    cluster.start();
    Nemesis nemesis =
        new Nemesis(
            cluster,
            List.of(Nemesis.Fault.values()),
            cluster.servers(),
            Long.getLong("curia.seed", 1));
    List<CompletableFuture<?>> writers = new ArrayList<>();
    List<CompletableFuture<?>> watchers = new ArrayList<>();
    try {
      IntStream.range(0, 4)
          .forEach(seed ->
              writers.add(
                  CompletableFuture.runAsync(
                      () -> write(new Random(seed)), Thread::startVirtualThread)));
      for (int round = 0; round < 5 * Integer.getInteger("curia.scale", 1); round++) {
        Random random = new Random(round);
        Stream.generate(promises::follow)
            .limit(2)
            .forEach(follower ->
                watchers.add(
                    CompletableFuture.runAsync(
                        () -> follow(follower, random), Thread::startVirtualThread)));
        nemesis.strike(3);
        long answered = promises.answered();
        patiently("progress").until(() -> promises.answered() > answered + 150);
      }
    } finally {
      isWriting = false;
      writers.forEach(CompletableFuture::join);
      lastRevision = promises.latest();
    }
    CompletableFuture.allOf(watchers.toArray(CompletableFuture[]::new))
        .get(Curia.PATIENCE.toSeconds(), TimeUnit.SECONDS);

    promises.check(history());
    assertThat(promises.inDoubt()).as("cut short by faults").isPositive();
    assertThat(succeeds(cluster.curia("verify", "--server", cluster.server(0).address())))
        .contains("All replicas agree");
  }

  private void write(Random random) {
    while (isWriting) {
      try (EtcdClient client = connect(random)) {
        for (int left = 20; left > 0 && isWriting; left--) {
          Promises.Operation operation = promises.begin();
          try {
            operation.succeeded(client.ask(Methods.TXN, operation.request));
          } catch (IOException e) {
            if (e.getCause() instanceof EtcdException refusal) {
              operation.failed(refusal);
            }
            throw e;
          }
        }
      } catch (IOException down) {
        // It moves to another replica.
      }
    }
  }

  private void follow(Follower follower, Random random) {
    while (!follower.hasHeard(lastRevision)) {
      try (EtcdClient client = connect(random)) {
        Responses<WatchResponse> responses = new Responses<>();
        var stream = client.open(Methods.WATCH, responses);
        stream.send(follower.resume());
        while (!follower.hasHeard(lastRevision)) {
          WatchResponse response = responses.take(CLIENT_PATIENCE);
          follower.hear(response);
          if (response.getCreated() || (response.getEventsCount() > 0 && random.nextInt(4) == 0)) {
            stream.send(Follower.progressRequest());
          }
        }
      } catch (IOException | EtcdException silent) {
        // It resumes at another replica.
      }
    }
  }

  private List<WatchEvent> history() throws IOException {
    try (EtcdClient client = connect(new Random(0))) {
      Responses<WatchResponse> responses = new Responses<>();
      var stream = client.open(Methods.WATCH, responses);
      stream.send(
          WatchRequest.newBuilder()
              .setCreateRequest(
                  WatchCreateRequest.newBuilder()
                      .setKey(ByteString.copyFromUtf8("k"))
                      .setRangeEnd(ByteString.copyFromUtf8("l"))
                      .setStartRevision(1))
              .build());
      stream.send(Follower.progressRequest());
      return Stream.generate(responses::take)
          .takeWhile(response -> response.getWatchId() == 0)
          .flatMap(response -> response.getEventsList().stream())
          .toList();
    }
  }
}
