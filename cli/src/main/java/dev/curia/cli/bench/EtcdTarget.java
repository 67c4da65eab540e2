package dev.curia.cli.bench;

import com.google.protobuf.ByteString;
import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.client.EtcdEndpoint;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.Compare;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RequestOp;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.store.Span;
import dev.curia.replication.config.Address;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** A cluster that serves etcd's API, which may be etcd itself. */
final class EtcdTarget implements Target {
  private static final int KEYS_AT_ONCE = 128;
  private static final int BYTES_AT_ONCE = 256 << 10;

  private final ClientOptions options;
  private final List<EtcdEndpoint> servers;
  private Workload workload = Workload.SET;
  private IntFunction<ByteString> names = _ -> ByteString.EMPTY;
  private ByteString value = ByteString.EMPTY;

  EtcdTarget(ClientOptions options) throws IOException {
    this.options = options;
    servers = options.etcdEndpoints();
  }

  @Override
  public List<Address> addresses() {
    return servers.stream().map(EtcdEndpoint::address).toList();
  }

  @Override
  public void check() throws IOException {
    for (EtcdEndpoint server : servers) {
      try (EtcdClient client = server.connect(PATIENCE)) {
        client.ask(
            Methods.RANGE,
            RangeRequest.newBuilder().setKey(ByteString.copyFromUtf8(RunKeys.FAMILY)).build());
      }
    }
  }

  @Override
  public void prepare(
      Workload chosen, RunKeys keys, String text, boolean fills, BooleanSupplier stopped)
      throws IOException {
    workload = chosen;
    names = key -> ByteString.copyFromUtf8(keys.name(key));
    value = ByteString.copyFromUtf8(text);
    if (fills) {
      try (EtcdClient client = options.connectEtcd(PATIENCE)) {
        keys.fill(
            Math.clamp(BYTES_AT_ONCE / value.size(), 1, KEYS_AT_ONCE),
            stopped,
            some -> client.ask(Methods.TXN, putAll(some.stream().map(ByteString::copyFromUtf8))));
      }
    }
  }

  private TxnRequest putAll(Stream<ByteString> keys) {
    return TxnRequest.newBuilder()
        .addAllSuccess(
            keys.distinct()
                .map(key -> RequestOp.newBuilder().setRequestPut(put(key, value)).build())
                .toList())
        .build();
  }

  private static PutRequest put(ByteString key, ByteString value) {
    return PutRequest.newBuilder().setKey(key).setValue(value).build();
  }

  private CompletableFuture<?> send(Operation operation, EtcdClient client) {
    ByteString key = names.apply(operation.key);
    return switch (workload) {
      case SET -> client.call(Methods.PUT, put(key, value));
      case GET -> client.call(Methods.RANGE, RangeRequest.newBuilder().setKey(key).build());
      case TRANSACTION ->
          client.call(Methods.TXN, putAll(Stream.of(key, names.apply(operation.otherKey))));
      case LOCK ->
          client.call(
              Methods.TXN,
              operation.step == 0
                  ? lock(key, names.apply(operation.otherKey))
                  : unlock(key, names.apply(operation.otherKey)));
      case INCR -> throw new IllegalStateException("etcd's API has no increment");
    };
  }

  private static TxnRequest lock(ByteString key, ByteString owner) {
    return TxnRequest.newBuilder()
        .addCompare(
            Compare.newBuilder().setKey(key).setTarget(Compare.Target.CREATE).setCreateRevision(0))
        .addSuccess(RequestOp.newBuilder().setRequestPut(put(key, owner)))
        .build();
  }

  private static TxnRequest unlock(ByteString key, ByteString owner) {
    return TxnRequest.newBuilder()
        .addCompare(
            Compare.newBuilder().setKey(key).setTarget(Compare.Target.VALUE).setValue(owner))
        .addSuccess(
            RequestOp.newBuilder()
                .setRequestDeleteRange(DeleteRangeRequest.newBuilder().setKey(key)))
        .build();
  }

  @Override
  public void dial(int server, Client client, EventLoopGroup loop) throws IOException {
    client.greet(new EtcdWire(client, servers.get(server).connect(loop, PATIENCE)), null);
  }

  private final class EtcdWire implements Wire {
    private final Client client;
    private final EtcdClient connection;

    EtcdWire(Client client, EtcdClient connection) {
      this.client = client;
      this.connection = connection;
    }

    @Override
    public int steps() {
      return workload == Workload.LOCK ? 2 : 1;
    }

    @Override
    public boolean needsOtherKey() {
      return workload == Workload.LOCK || workload == Workload.TRANSACTION;
    }

    @Override
    public void send(Operation operation) {
      var _ =
          EtcdTarget.this
              .send(operation, connection)
              .whenComplete((_, failure) -> {
                if (failure != null && !connection.isOpen()) {
                  client.lost(String.valueOf(failure.getMessage()));
                } else {
                  client.endStep(
                      operation,
                      failure == null ? null : String.valueOf(failure.getMessage()),
                      client.nowNanos());
                  client.proceed();
                }
              });
    }

    /** The connection sends at the end of the loop's turn. */
    @Override
    public void flush() {}

    @Override
    public void close(String why) {
      client.lost(why);
      connection.close();
    }
  }

  @Override
  public void remove(RunKeys keys) throws IOException {
    ByteString prefix = ByteString.copyFromUtf8(keys.prefix());
    try (EtcdClient client = options.connectEtcd(PATIENCE)) {
      client.ask(
          Methods.DELETE_RANGE,
          DeleteRangeRequest.newBuilder()
              .setKey(prefix)
              .setRangeEnd(Span.endOfPrefix(prefix))
              .build());
    }
  }
}
