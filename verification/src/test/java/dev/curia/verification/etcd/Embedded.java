package dev.curia.verification.etcd;

import dev.curia.etcd.EtcdServer;
import dev.curia.replication.config.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A cluster of one replica in this process. */
final class Embedded extends Connections {
  final EtcdServer server;

  Embedded(Path directory) throws IOException {
    this(directory, Runtime.getRuntime().maxMemory(), _ -> {});
  }

  Embedded(Path directory, long heapBytes, Consumer<EtcdServer.Builder> settings)
      throws IOException {
    EtcdServer.Builder builder = EtcdServer.builder(Address.parse(address()).resolve().getFirst());
    settings.accept(builder);
    server =
        builder.start(
            replica -> replica.cluster("a", "a=127.0.0.1:0").heap(heapBytes).open(directory));
    server.replica().ready().join();
  }

  @Override
  public void close() {
    super.close();
    server.close();
  }
}
