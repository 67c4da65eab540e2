package dev.curia.verification.etcd;

import dev.curia.etcd.client.EtcdClient;
import dev.curia.replication.config.Address;
import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.Ports;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** A server's address, and connections to it that end with it. */
class Connections implements AutoCloseable {
  final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final String address;

  Connections(String address) {
    this.address = address;
  }

  /** For a server that is to be started on a free port. */
  Connections() {
    this("127.0.0.1:" + Ports.free());
  }

  String address() {
    return address;
  }

  EtcdClient connect() throws IOException {
    return EtcdClient.connect(loop, Address.parse(address), null).waiting(Curia.PATIENCE);
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
