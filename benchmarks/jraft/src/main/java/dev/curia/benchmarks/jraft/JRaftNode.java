package dev.curia.benchmarks.jraft;

import com.alipay.remoting.rpc.RpcServer;
import com.alipay.sofa.jraft.Iterator;
import com.alipay.sofa.jraft.Node;
import com.alipay.sofa.jraft.RaftGroupService;
import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.closure.ReadIndexClosure;
import com.alipay.sofa.jraft.conf.Configuration;
import com.alipay.sofa.jraft.core.StateMachineAdapter;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.entity.Task;
import com.alipay.sofa.jraft.option.NodeOptions;
import com.alipay.sofa.jraft.rpc.RaftRpcServerFactory;
import com.alipay.sofa.jraft.rpc.impl.BoltRpcServer;
import com.alipay.sofa.jraft.util.BytesUtil;
import com.alipay.sofa.jraft.util.RpcFactoryHelper;
import dev.curia.benchmarks.Front;
import dev.curia.benchmarks.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** One replica of SOFAJRaft. Its arguments are its number, the first port and its directory. */
public final class JRaftNode extends Front {
  private static final String HOST = "127.0.0.1";

  private final Store store = new Store();
  private final Node node;

  private JRaftNode(int id, int basePort, String directory) {
    Configuration members = new Configuration();
    for (int member = 0; member < 3; member++) {
      members.addPeer(new PeerId(HOST, basePort + 10 + member));
    }
    NodeOptions options = new NodeOptions();
    options.setInitialConf(members);
    options.setLogUri(directory + "/log");
    options.setRaftMetaUri(directory + "/meta");
    options.setDisableCli(true);
    options.getRaftOptions().setSync(true);
    options.getRaftOptions().setSyncMeta(true);
    options.getRaftOptions().setApplyBatch(256);
    options.getRaftOptions().setOpenStatistics(false);
    options.setFsm(new Machine());

    int port = basePort + 10 + id;
    RpcFactoryHelper.rpcFactory().ensurePipeline();
    // The usual factory binds every address, whatever the endpoint says.
    BoltRpcServer rpc = new BoltRpcServer(new RpcServer(HOST, port, true));
    RaftRpcServerFactory.addRaftRequestProcessors(rpc);
    node = new RaftGroupService("g", new PeerId(HOST, port), options, rpc).start();
  }

  public static void main(String[] args) throws IOException {
    int id = Integer.parseInt(args[0]);
    int basePort = Integer.parseInt(args[1]);
    new JRaftNode(id, basePort, args[2]).serve(basePort + id);
  }

  @Override
  protected void write(byte[] writes, Consumer<Boolean> done) {
    node.apply(new Task(ByteBuffer.wrap(writes), status -> done.accept(status.isOk())));
  }

  @Override
  protected void read(byte[] keys, Consumer<byte[]> done) {
    node.readIndex(
        BytesUtil.EMPTY_BYTES,
        new ReadIndexClosure() {
          @Override
          public void run(Status status, long index, byte[] context) {
            done.accept(status.isOk() ? store.read(ByteBuffer.wrap(keys)) : null);
          }
        });
  }

  private final class Machine extends StateMachineAdapter {
    @Override
    public void onApply(Iterator entries) {
      for (; entries.hasNext(); entries.next()) {
        store.apply(entries.getData().duplicate());
        if (entries.done() != null) {
          entries.done().run(Status.OK());
        }
      }
    }

    @Override
    public void onLeaderStart(long term) {
      announceLeader();
    }
  }
}
