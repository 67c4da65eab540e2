package dev.curia.verification.soak;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.replication.config.Address;
import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.EtcdWorkload;
import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import dev.curia.verification.etcd.Promises;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Each round has keys of its own, since a write of the last one may still be on its way. */
final class EtcdTraffic implements Traffic {
  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final ProcessCluster cluster;
  private int rounds;

  EtcdTraffic(ProcessCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public long round(BooleanSupplier strike) throws IOException {
    long revision =
        Curia.patiently("a compaction").ignoreExceptions().until(this::clearUp, at -> at > 0);
    Promises promises = new Promises(++rounds, "k" + rounds + "/", revision);
    try (var workload = new EtcdWorkload(cluster, promises)) {
      while (strike.getAsBoolean()) {
        workload.addWatcher();
        workload.awaitProgress(TRANSACTIONS_PER_STRIKE);
      }
      workload.verify();
    }
    return promises.answered();
  }

  private long clearUp() throws IOException {
    try (EtcdClient client = connect(cluster.server(0))) {
      var delete =
          DeleteRangeRequest.newBuilder()
              .setKey(ByteString.copyFromUtf8("k"))
              .setRangeEnd(ByteString.copyFromUtf8("l"));
      long revision = client.ask(Methods.DELETE_RANGE, delete.build()).getHeader().getRevision();
      client.ask(Methods.COMPACT, CompactionRequest.newBuilder().setRevision(revision).build());
      return revision;
    }
  }

  @Override
  public long burst(Server server, long first) {
    long acknowledged = 0;
    try (EtcdClient client = connect(server)) {
      List<CompletableFuture<?>> puts = new ArrayList<>();
      for (int i = 0; i < WRITES_PER_BURST; i++) {
        var put =
            PutRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8("data:" + (first + i) % KEYS))
                .setValue(ByteString.copyFromUtf8(VALUE));
        puts.add(client.call(Methods.PUT, put.build()));
      }
      for (CompletableFuture<?> put : puts) {
        client.await(put);
        acknowledged++;
      }
    } catch (IOException down) {
      // Those before it count.
    }
    return acknowledged;
  }

  private EtcdClient connect(Server server) throws IOException {
    return EtcdClient.connect(loop, Address.parse(server.address()), null)
        .waiting(Duration.ofSeconds(5));
  }
}
