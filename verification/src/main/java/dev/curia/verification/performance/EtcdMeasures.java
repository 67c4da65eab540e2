package dev.curia.verification.performance;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.StatusResponse;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.TxnResponse;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import dev.curia.etcd.store.Span;
import dev.curia.replication.config.Address;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Times watches, pages and a kill on three replicas that serve etcd's API. See {@code
 * scripts/bench-etcd}.
 */
public final class EtcdMeasures {
  private static final int WATCHERS = 1_000;
  private static final int CONNECTIONS = 10;
  private static final ByteString VALUE = ByteString.copyFrom(new byte[100]);

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("client", true), NioIoHandler.newFactory());
  private final List<Replica> replicas = new ArrayList<>();

  private record Replica(Address address, long pid) {}

  private interface Step {
    void run() throws IOException;
  }

  private EtcdMeasures() {}

  /** Each argument is {@code HOST:PORT=PID}. It kills one of those processes. */
  public static void main(String[] args) throws IOException {
    EtcdMeasures measures = new EtcdMeasures();
    for (String argument : args) {
      String[] parts = argument.split("=", 2);
      measures.replicas.add(new Replica(Address.parse(parts[0]), Long.parseLong(parts[1])));
    }
    measures.putLeaderFirst();

    measures.pages("small/", 10_000);
    measures.pages("large/", 1_000_000);
    measures.fanOut();
    measures.kill();
  }

  private EtcdClient connect(int index) throws IOException {
    return EtcdClient.connect(loop, replicas.get(index).address(), null);
  }

  private void putLeaderFirst() throws IOException {
    StatusResponse status = connect(0).ask(Methods.STATUS, Empty.getDefaultInstance());
    if (status.getLeader() != status.getHeader().getMemberId()) {
      Collections.rotate(replicas, 1);
      putLeaderFirst();
    }
  }

  private static PutRequest put(String key) {
    return PutRequest.newBuilder().setKey(ByteString.copyFromUtf8(key)).setValue(VALUE).build();
  }

  /** Each watcher has a stream of its own. */
  private void fanOut() throws IOException {
    Semaphore heard = new Semaphore(0);
    var listener =
        new EtcdClient.Listener<WatchResponse>() {
          @Override
          public void response(WatchResponse response) {
            heard.release(response.getCreated() ? 1 : response.getEventsCount());
          }

          @Override
          public void ended(@Nullable EtcdException failure) {}
        };
    List<EtcdClient> clients = new ArrayList<>();
    for (int index = 0; index < WATCHERS; index++) {
      if (index < CONNECTIONS) {
        clients.add(connect(0));
      }
      clients
          .get(index % CONNECTIONS)
          .open(Methods.WATCH, listener)
          .send(
              WatchRequest.newBuilder()
                  .setCreateRequest(
                      WatchCreateRequest.newBuilder().setKey(ByteString.copyFromUtf8("news")))
                  .build());
    }
    heard.acquireUninterruptibly(WATCHERS);
    EtcdClient writer = connect(0);
    report(
        "One put reaches 1,000 watchers",
        20,
        () -> {
          writer.ask(Methods.PUT, put("news"));
          heard.acquireUninterruptibly(WATCHERS);
        });
    clients.forEach(EtcdClient::close);
  }

  /**
   * Each page is at a past revision and asks for the rest of the range, as those of Kubernetes do.
   */
  private void pages(String prefix, int keys) throws IOException {
    EtcdClient client = connect(0);
    Queue<CompletableFuture<TxnResponse>> inFlight = new ArrayDeque<>();
    for (int first = 0; first < keys; first += 100) {
      TxnRequest.Builder puts = TxnRequest.newBuilder();
      IntStream.range(first, first + 100)
          .forEach(key -> puts.addSuccessBuilder().setRequestPut(put(prefix + (keys + key))));
      inFlight.add(client.call(Methods.TXN, puts.build()));
      while (inFlight.size() > (first + 100 < keys ? 16 : 0)) {
        client.await(inFlight.remove());
      }
    }
    long revision = client.ask(Methods.PUT, put("later")).getHeader().getRevision() - 1;
    Random random = new Random(1);
    RangeRequest.Builder page =
        RangeRequest.newBuilder()
            .setRangeEnd(Span.endOfPrefix(ByteString.copyFromUtf8(prefix)))
            .setRevision(revision)
            .setLimit(500);
    report(
        String.format(Locale.ROOT, "A page of 500 in %,d keys", keys),
        8,
        () ->
            client.ask(
                Methods.RANGE,
                page.setKey(ByteString.copyFromUtf8(prefix + (keys + random.nextInt(keys - 500))))
                    .build()));
  }

  private static void report(String what, int warmUpSeconds, Step step) throws IOException {
    time(step, warmUpSeconds);
    System.out.printf(
        Locale.ROOT, "%s: median %.2f ms%n", what, time(step, 4).getValueAtPercentile(50) / 1e6);
  }

  private static Histogram time(Step step, int seconds) throws IOException {
    Histogram nanos = new Histogram(3);
    for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        System.nanoTime() < end; ) {
      long start = System.nanoTime();
      step.run();
      nanos.recordValue(System.nanoTime() - start);
    }
    return nanos;
  }

  /**
   * A put that takes 200 ms is sent again, since etcd drops those that were on their way to a dead
   * leader.
   */
  private void kill() throws IOException {
    EtcdClient client = connect(1);
    Step put =
        () -> {
          while (client
              .call(Methods.PUT, put("k"))
              .orTimeout(200, TimeUnit.MILLISECONDS)
              .handle((_, failure) -> failure != null)
              .join()) {
            Thread.onSpinWait();
          }
        };
    time(put, 8);
    long calm = time(put, 2).getMaxValue();
    ProcessHandle.of(replicas.getFirst().pid()).ifPresent(ProcessHandle::destroyForcibly);
    System.out.printf(
        Locale.ROOT,
        "The longest put at another replica: %.0f ms in the 2 s before a kill, %.0f ms after it%n",
        calm / 1e6,
        time(put, 2).getMaxValue() / 1e6);
  }
}
