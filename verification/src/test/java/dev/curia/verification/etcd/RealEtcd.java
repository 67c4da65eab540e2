package dev.curia.verification.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.etcd.api.Methods;
import dev.curia.etcd.proto.Empty;
import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A process of the {@code etcd} on the path, alone on loopback. */
final class RealEtcd extends Connections {
  private final Process process;

  RealEtcd(Path directory) throws IOException {
    String peers = "http://127.0.0.1:" + Ports.free();
    process =
        start(
            directory,
            "etcd",
            "--listen-client-urls=http://" + address(),
            "--advertise-client-urls=http://" + address(),
            "--listen-peer-urls=" + peers,
            "--initial-advertise-peer-urls=" + peers,
            "--initial-cluster=default=" + peers);
    Curia.patiently("etcd to serve; see " + directory)
        .ignoreException(IOException.class)
        .until(() -> connect().ask(Methods.LEASES, Empty.getDefaultInstance()).hasHeader());
  }

  static RealEtcd restored(Path snapshot, Path directory) throws IOException {
    assertThat(
            start(directory, "etcdctl", "snapshot", "restore", "" + snapshot)
                .onExit()
                .join()
                .exitValue())
        .isZero();
    return new RealEtcd(directory);
  }

  private static Process start(Path directory, String... command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Files.createDirectories(directory).resolve("log").toFile());
    builder.command().add("--data-dir=" + directory.resolve("data"));
    return builder.start();
  }

  @Override
  public void close() {
    super.close();
    process.destroyForcibly().onExit().join();
  }
}
