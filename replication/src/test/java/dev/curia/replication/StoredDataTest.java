package dev.curia.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.Counters.Add;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class StoredDataTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aDirectoryOfEachFormatOpensWhole(int format) throws IOException {
    byte[] golden = Golden.bytes("directory-" + format + ".zip", this::recordDirectory);
    try (LocalCluster cluster = new LocalCluster(root, "a");
        ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(golden))) {
      Path directory = Files.createDirectory(cluster.directory("a"));
      for (ZipEntry file = zip.getNextEntry(); file != null; file = zip.getNextEntry()) {
        Files.copy(zip, directory.resolve(file.getName()));
      }
      holdsTheSample(cluster.startAll());
      assertThat(cluster.get("a", "only in the log")).isEqualTo(9);
      LocalCluster.until(() -> cluster.at("a").status().version().curia() == 2);
      assertThat(cluster.at("a").status().epoch()).isEqualTo(format == 1 ? 3 : 2);
      cluster.stop("a");
      assertThat(cluster.startAll().get("a", "only in the log")).isEqualTo(9);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aBackupOfEachFormatRestoresWhole(int format) throws IOException {
    byte[] golden = Golden.bytes("backup-" + format, this::recordBackup);
    try (LocalCluster cluster = new LocalCluster(root, "a")) {
      Replica.restore(new ByteArrayInputStream(golden), cluster.directory("a"));
      holdsTheSample(cluster.startAll());
    }
  }

  private static void holdsTheSample(LocalCluster cluster) {
    assertThat(cluster.at("a").submit("session", 3, new Add("hits", 2)).join()).isEqualTo(42);
    assertThat(cluster.get("a", "hits")).isEqualTo(42);
  }

  private LocalCluster sample() throws IOException {
    LocalCluster cluster = new LocalCluster(root.resolve("recording"), "a").startAll();
    cluster.add("a", "hits", 40);
    cluster.at("a").submit("session", 3, new Add("hits", 2)).join();
    return cluster;
  }

  private byte[] recordBackup() throws IOException {
    try (LocalCluster cluster = sample()) {
      return cluster.at("a").backup().join().stream().readAllBytes();
    }
  }

  private byte[] recordDirectory() throws IOException {
    Path directory;
    try (LocalCluster cluster = sample()) {
      cluster.at("a").addMember("b", LocalCluster.freeAddress()).join();
      cluster.at("a").removeMember("b").join();
      cluster.at("a").backup().join().close();
      cluster.add("a", "before a clean stop", 1);
      cluster.stop("a");
      cluster.startAll().add("a", "only in the log", 9);
      cluster.kill("a");
      directory = cluster.directory("a");
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes);
        Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        zip.putNextEntry(new ZipEntry(file.getFileName().toString()));
        Files.copy(file, zip);
      }
    }
    return bytes.toByteArray();
  }
}
