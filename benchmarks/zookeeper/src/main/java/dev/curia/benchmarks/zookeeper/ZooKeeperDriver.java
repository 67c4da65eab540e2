package dev.curia.benchmarks.zookeeper;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.curia.benchmarks.Data;
import dev.curia.benchmarks.Driver;
import dev.curia.benchmarks.Operation;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/** ZooKeeper's own asynchronous client, with one session. A read is a sync and then a getData. */
public final class ZooKeeperDriver implements Driver {
  private static final int SESSION_MILLIS = 30_000;
  private static final int ANY_VERSION = -1;

  private final List<String> paths =
      IntStream.range(0, Data.KEYS).mapToObj(key -> new String(Data.key(key), US_ASCII)).toList();
  private ZooKeeper client;
  private Replies replies;
  private volatile boolean isProbing;

  @Override
  public void connect(List<Integer> ports, Replies replies)
      throws IOException, InterruptedException {
    this.replies = replies;
    CountDownLatch connected = new CountDownLatch(1);
    String servers =
        ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
    client = new ZooKeeper(servers, SESSION_MILLIS, event -> connected.countDown());
    if (!connected.await(20, TimeUnit.SECONDS)) {
      throw new IOException("cannot connect to " + servers);
    }
  }

  @Override
  public void send(int slot, Operation operation, int key) {
    String path = paths.get(key);
    isProbing = operation == Operation.PROBE;
    if (operation == Operation.CREATE) {
      client.create(
          path,
          Data.value(key),
          ZooDefs.Ids.OPEN_ACL_UNSAFE,
          CreateMode.PERSISTENT,
          (code, asked, context, name) -> replies.done(slot, code == 0),
          null);
    } else if (operation.reads()) {
      client.sync(path, (code, asked, context) -> {}, null);
      client.getData(
          path,
          false,
          (code, asked, context, value, stat) ->
              replies.done(slot, code == 0 && value.length == Data.VALUE_BYTES),
          null);
    } else {
      client.setData(
          isProbing ? "/" : path,
          Data.value(key),
          ANY_VERSION,
          (code, asked, context, stat) -> replies.done(slot, code == 0),
          null);
    }
  }

  /** The client's own threads send and receive. */
  @Override
  public void poll() throws InterruptedException {
    Thread.sleep(isProbing ? 1 : 5);
  }
}
