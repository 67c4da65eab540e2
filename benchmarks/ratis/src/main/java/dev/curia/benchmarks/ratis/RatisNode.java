package dev.curia.benchmarks.ratis;

import dev.curia.benchmarks.Front;
import dev.curia.benchmarks.Store;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** One replica of Ratis. Its arguments are its number, the first port and its directory. */
public final class RatisNode extends Front {
  private static final RaftGroupId GROUP = RaftGroupId.valueOf(new UUID(1, 1));

  private final Store store = new Store();
  private final ClientId client = ClientId.randomId();
  private final AtomicLong calls = new AtomicLong();
  private final RaftServer server;

  private RatisNode(int id, int basePort, String directory) throws IOException {
    List<RaftPeer> members =
        IntStream.range(0, 3)
            .mapToObj(member ->
                RaftPeer.newBuilder()
                    .setId("n" + member)
                    .setAddress("127.0.0.1:" + (basePort + 10 + member))
                    .build())
            .toList();
    RaftProperties properties = new RaftProperties();
    GrpcConfigKeys.Server.setHost(properties, "127.0.0.1");
    GrpcConfigKeys.Server.setPort(properties, basePort + 10 + id);
    RaftServerConfigKeys.setStorageDir(properties, List.of(new File(directory)));
    RaftServerConfigKeys.Read.setOption(properties, RaftServerConfigKeys.Read.Option.LINEARIZABLE);
    if (System.getenv("DEFAULTS") == null) {
      tune(properties);
    }
    server =
        RaftServer.newBuilder()
            .setServerId(members.get(id).getId())
            .setGroup(RaftGroup.valueOf(GROUP, members))
            .setProperties(properties)
            .setStateMachine(new Machine())
            .setOption(RaftStorage.StartupOption.FORMAT)
            .build();
    server.start();
  }

  private static void tune(RaftProperties properties) {
    RaftServerConfigKeys.Log.Appender.setWaitTimeMin(
        properties, TimeDuration.valueOf(1000, TimeUnit.MICROSECONDS));
    RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
    RaftServerConfigKeys.Log.setForceSyncNum(properties, 1024);
    RaftServerConfigKeys.RetryCache.setExpiryTime(
        properties, TimeDuration.valueOf(2, TimeUnit.SECONDS));
    RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
    RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf("8MB"));
    GrpcConfigKeys.Server.setLeaderOutstandingAppendsMax(properties, 8);
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, TimeDuration.valueOf(1, TimeUnit.SECONDS));
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, TimeDuration.valueOf(2, TimeUnit.SECONDS));
  }

  public static void main(String[] args) throws IOException {
    int id = Integer.parseInt(args[0]);
    int basePort = Integer.parseInt(args[1]);
    new RatisNode(id, basePort, args[2]).serve(basePort + id);
  }

  @Override
  protected void write(byte[] writes, Consumer<Boolean> done) {
    submit(writes, RaftClientRequest.writeRequestType(), reply -> done.accept(reply != null));
  }

  @Override
  protected void read(byte[] keys, Consumer<byte[]> done) {
    submit(
        keys,
        RaftClientRequest.readRequestType(),
        reply -> done.accept(reply == null ? null : reply.getContent().toByteArray()));
  }

  /** Gives the reply, or null at a failure. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void submit(byte[] bytes, RaftClientRequest.Type type, Consumer<Message> done) {
    RaftClientRequest request =
        RaftClientRequest.newBuilder()
            .setClientId(client)
            .setServerId(server.getId())
            .setGroupId(GROUP)
            .setCallId(calls.incrementAndGet())
            .setMessage(messageOf(bytes))
            .setType(type)
            .build();
    try {
      server
          .submitClientRequestAsync(request)
          .whenComplete((reply, failure) ->
              done.accept(failure == null && reply.isSuccess() ? reply.getMessage() : null));
    } catch (IOException failure) {
      done.accept(null);
    }
  }

  private static Message messageOf(byte[] bytes) {
    return Message.valueOf(UnsafeByteOperations.unsafeWrap(bytes));
  }

  private final class Machine extends BaseStateMachine {
    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
      var entry = transaction.getLogEntry();
      store.apply(entry.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer());
      updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
      return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public CompletableFuture<Message> query(Message keys) {
      return CompletableFuture.completedFuture(
          messageOf(store.read(keys.getContent().asReadOnlyByteBuffer())));
    }

    @Override
    public void notifyLeaderReady() {
      announceLeader();
    }
  }
}
