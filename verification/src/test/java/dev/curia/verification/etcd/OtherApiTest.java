package dev.curia.verification.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.etcd.EtcdServer;
import dev.curia.redis.RedisServer;
import dev.curia.replication.Replica;
import dev.curia.server.Server;
import dev.curia.server.ServerBuilder;
import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster speaks the API that it was founded with. */
class OtherApiTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @TempDir Path directory;

  private Server start(boolean etcd, String name, String members, String data) throws IOException {
    ServerBuilder<?, ?> builder =
        etcd ? EtcdServer.builder(ANY_PORT) : RedisServer.builder(ANY_PORT);
    return builder.start(replica -> replica.cluster(name, members).open(directory.resolve(data)));
  }

  @ParameterizedTest(name = "founded for etcd: {0}")
  @ValueSource(booleans = {false, true})
  void aDirectoryABackupAndAPeerOfTheOtherAreRefused(boolean etcd) throws IOException {
    String alone = "a=127.0.0.1:" + Ports.free();
    String other = "127.0.0.1:" + Ports.free();
    try (Server founder = start(etcd, "a", alone, "a")) {
      founder.replica().ready().join();
      try (InputStream backup = founder.replica().backup().join().stream()) {
        Replica.restore(backup, directory.resolve("restored"));
      }
      founder.replica().addMember("b", other).join();
      try (Server stranger = start(!etcd, "b", alone + ",b=" + other, "b")) {
        Curia.patiently("the cause")
            .until(() -> stranger.replica().status().trouble().matches(".*a runs .*'etcd'.*--api"));
        assertThat(stranger.replica().status().cluster()).isZero();
      }
    }
    for (String data : List.of("a", "restored")) {
      assertThatThrownBy(() -> start(!etcd, "a", alone, data))
          .hasMessageContainingAll("'etcd'", "Redis", "--api");
    }
    start(etcd, "a", alone, "a").close();
  }

  @Test
  void blankReplicasOfTwoKindsFoundNoCluster() throws IOException {
    String members = "a=127.0.0.1:" + Ports.free() + ",b=127.0.0.1:" + Ports.free();
    try (Server first = start(true, "a", members, "a");
        Server second = start(false, "b", members, "b")) {
      for (Server server : List.of(first, second)) {
        Curia.patiently("the cause")
            .until(() -> server.replica().status().trouble().contains("'etcd'"));
        assertThat(server.replica().status().cluster()).isZero();
      }
    }
  }
}
