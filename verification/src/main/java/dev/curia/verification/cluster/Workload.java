package dev.curia.verification.cluster;

import dev.curia.verification.history.History;
import dev.curia.verification.history.Outcome;
import dev.curia.verification.history.Step;
import dev.curia.verification.history.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Clients that append to lists and read them, alone and in transactions over several keys, at every
 * replica of a cluster, and keep the history of what they saw.
 */
public final class Workload implements AutoCloseable {
  /** Few keys are in use at a time, so that transactions conflict. */
  private static final int ACTIVE_KEYS = 6;

  /** The keys in use move on, so that lists stay short. */
  private static final int APPENDS_PER_KEY = 40;

  private static final int KEYS_PER_FINAL_READ = 200;
  private static final Duration PAUSE_AFTER_ERROR = Duration.ofMillis(20);

  private static final AtomicLong WORKLOADS = new AtomicLong();

  /** A write of unknown outcome may take effect late, so no later workload uses the same keys. */
  private final String keyPrefix = "list:" + WORKLOADS.incrementAndGet() + ":";

  private final ProcessCluster cluster;
  private final Duration pause;
  private final History history = new History();
  private final AtomicLong lastValue = new AtomicLong();
  private final List<CompletableFuture<Void>> clients = new ArrayList<>();
  private volatile boolean stopping;

  /** Starts clients, spread over the members, that each pause this long between transactions. */
  public Workload(ProcessCluster cluster, int clientCount, Duration pause) {
    this.cluster = cluster;
    this.pause = pause;
    for (int i = 0; i < clientCount; i++) {
      int number = i;
      clients.add(CompletableFuture.runAsync(() -> runClient(number), Thread.ofPlatform()::start));
    }
  }

  /** Starts a light load, which leaves a small machine room to start processes. */
  public Workload(ProcessCluster cluster) {
    this(cluster, 10, Duration.ofMillis(5));
  }

  /** What the clients have seen so far. */
  public History history() {
    return history;
  }

  /** Waits until this many more transactions have succeeded. */
  public void awaitProgress(int transactions) {
    int goal = history.count(Outcome.OK) + transactions;
    Curia.patiently("progress; see the logs in " + cluster.directory())
        .until(() -> {
          clients.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
          return history.count(Outcome.OK) >= goal;
        });
  }

  /**
   * Stops the clients, reads every key at every running member, and checks the history.
   *
   * @throws AssertionError if it is not strictly serializable
   */
  public void verify() {
    close();
    for (Server server : cluster.servers()) {
      server.checkNotCrashed();
      if (server.isAlive()) {
        readEverything(server.awaitServing());
      }
    }
    history
        .check()
        .ifPresent(anomaly -> {
          throw new AssertionError(anomaly + "\nsee the logs in " + cluster.directory());
        });
  }

  /** The keys that it may have written. */
  public List<String> keys() {
    return IntStream.range(0, firstActiveKey() + ACTIVE_KEYS).mapToObj(this::key).toList();
  }

  /** Stops the clients, and fails if one got a reply that no history allows. */
  @Override
  public void close() {
    stopping = true;
    clients.forEach(CompletableFuture::join);
  }

  private void runClient(int number) {
    var random = new Random(number);
    while (!stopping) {
      List<Server> servers = List.copyOf(cluster.servers());
      Server server = servers.get(number % servers.size());
      try (var client = new ListClient(server, history)) {
        // Reconnecting now and then brings clients to new members too.
        for (int left = 200; left > 0 && !stopping; left--) {
          Transaction done = client.run(plan(random));
          history.add(done);
          LockSupport.parkNanos(
              (done.outcome() == Outcome.OK ? pause : PAUSE_AFTER_ERROR).toNanos());
        }
      }
    }
  }

  private List<Step> plan(Random random) {
    List<Step> steps = new ArrayList<>();
    for (int left = random.nextBoolean() ? 1 : 2 + random.nextInt(3); left > 0; left--) {
      String key = key(firstActiveKey() + random.nextInt(ACTIVE_KEYS));
      steps.add(
          random.nextBoolean()
              ? new Step.Append(key, lastValue.incrementAndGet())
              : new Step.Read(key, List.of()));
    }
    return steps;
  }

  private void readEverything(Server server) {
    List<String> keys = keys();
    try (var client = new ListClient(server, history)) {
      for (int first = 0; first < keys.size(); first += KEYS_PER_FINAL_READ) {
        List<Step> reads =
            keys.subList(first, Math.min(keys.size(), first + KEYS_PER_FINAL_READ)).stream()
                .<Step>map(key -> new Step.Read(key, List.of()))
                .toList();
        history.add(
            Curia.patiently("the final read at " + server)
                .until(() -> client.run(reads), done -> done.outcome() == Outcome.OK));
      }
    }
  }

  private int firstActiveKey() {
    return (int) (lastValue.get() / APPENDS_PER_KEY);
  }

  private String key(int index) {
    return keyPrefix + index;
  }
}
