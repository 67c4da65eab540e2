package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;

import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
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
import java.util.stream.Stream;

/**
 * Transactions and watches at random replicas of three, which are checked against what etcd
 * promises.
 */
public final class EtcdWorkload implements AutoCloseable {
  private static final Duration CLIENT_PATIENCE = Duration.ofSeconds(1);
  private static final int WRITERS = 4;

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final ProcessCluster cluster;
  private final Promises promises;
  private final List<CompletableFuture<?>> writers = new ArrayList<>();
  private final List<CompletableFuture<?>> watchers = new ArrayList<>();
  private volatile boolean isWriting = true;
  private volatile long lastRevision = Long.MAX_VALUE;

  /** Starts the writers. */
  public EtcdWorkload(ProcessCluster cluster, Promises promises) {
    this.cluster = cluster;
    this.promises = promises;
    for (int seed = 0; seed < WRITERS; seed++) {
      Random random = new Random(seed);
      writers.add(CompletableFuture.runAsync(() -> write(random), Thread::startVirtualThread));
    }
  }

  public void addWatcher() {
    Random random = new Random(watchers.size());
    Follower follower = promises.follow();
    watchers.add(
        CompletableFuture.runAsync(() -> follow(follower, random), Thread::startVirtualThread));
  }

  public void awaitProgress(int transactions) {
    long answered = promises.answered();
    patiently("progress").until(() -> promises.answered() > answered + transactions);
  }

  /** Stops the writers, waits for the watchers to hear all, and throws if a promise was broken. */
  public void verify() throws IOException {
    isWriting = false;
    writers.forEach(CompletableFuture::join);
    lastRevision = promises.latest();
    CompletableFuture.allOf(watchers.toArray(CompletableFuture[]::new))
        .orTimeout(Curia.PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join();
    promises.check(history());
  }

  @Override
  public void close() {
    isWriting = false;
    lastRevision = -1;
    loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private EtcdClient connect(Random random) throws IOException {
    LockSupport.parkNanos(20_000_000);
    return EtcdClient.connect(
            loop, Address.parse(cluster.server(random.nextInt(3)).address()), null)
        .waiting(CLIENT_PATIENCE);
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
      stream.send(WatchRequest.newBuilder().setCreateRequest(promises.wholeHistory()).build());
      stream.send(Follower.progressRequest());
      return Stream.generate(responses::take)
          .takeWhile(response -> response.getWatchId() == 0)
          .flatMap(response -> response.getEventsList().stream())
          .toList();
    }
  }
}
