package dev.curia.replication.host;

import static dev.curia.replication.net.WireTest.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.Volume;
import dev.curia.replication.platform.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileVolumeTest {
  @TempDir private Path root;
  private WatchedFiles files;
  private FileVolume volume;
  private Volume.File log;

  @BeforeEach
  void open() throws IOException {
    files = new WatchedFiles(root);
    volume = FileVolume.lock(files.path("data"));
    log = volume.open("log");
  }

  @AfterEach
  void close() throws IOException {
    volume.close();
  }

  private List<String> callsOf(Platform.Job job) throws IOException {
    files.calls.clear();
    job.run();
    return List.copyOf(files.calls);
  }

  /** The call is made once, since a second sync may report success for pages that are lost. */
  private void assertReported(String call, String path, Platform.Job job) {
    files.calls.clear();
    files.failing = call;
    assertThatIOException()
        .as(call)
        .isThrownBy(job::run)
        .withMessageStartingWith("cannot use " + files.path(path))
        .withMessageEndingWith("Input/output error");
    assertThat(files.calls).containsOnlyOnce(call);
    files.failing = "";
  }

  @Test
  void everySyncReachesTheDisk() throws IOException {
    for (int round = 0; round < 2; round++) {
      assertThat(callsOf(() -> log.write(0, noise(3), 0, 3))).containsExactly("write data/log");
      assertThat(callsOf(log::sync)).containsExactly("sync data/log");
      assertThat(callsOf(volume::syncDirectory)).containsExactly("sync data");
    }
  }

  @Test
  void theNameOfEachNewDirectoryIsSynced() throws IOException {
    assertThat(callsOf(() -> FileVolume.lock(files.path("x/y/z")).close()))
        .containsExactly("make x", "make x/y", "make x/y/z", "sync x/y", "sync x", "sync .");
  }

  @Test
  void settingAsideAndClearingAreDurable() throws IOException {
    assertThat(callsOf(() -> volume.setAside("log")))
        .containsExactly(
            "make data/set-aside",
            "sync data",
            "rename data/set-aside/log",
            "sync data/set-aside",
            "sync data");
    assertThat(callsOf(volume::clearAside))
        .containsExactly("delete data/set-aside/log", "sync data/set-aside");
  }

  @Test
  void clearingFollowsNoLink() throws IOException {
    Path kept = Files.createFile(Files.createDirectory(root.resolve("other")).resolve("kept"));
    Files.createSymbolicLink(root.resolve("data").resolve(Volume.ASIDE), kept.getParent());
    volume.clearAside();

    assertThat(kept).exists();
  }

  @Test
  void aRenameReplacesInOneStep() throws IOException {
    volume.open("new").write(0, noise(3), 0, 3);

    assertThat(callsOf(() -> volume.rename("new", "log"))).containsExactly("rename data/log");
    assertThat(volume.list()).containsExactlyInAnyOrder("lock", "log");
    assertThat(volume.open("log").size()).isEqualTo(3);
  }

  @Test
  void everyFailedCallIsReported() throws IOException {
    assertReported("write data/log", "data/log", () -> log.write(0, noise(3), 0, 3));
    assertReported("read data/log", "data/log", () -> log.read(0, noise(3), 0, 3));
    assertReported("sync data/log", "data/log", log::sync);
    assertReported("sync data", "data", volume::syncDirectory);
    assertReported("rename data/new", "data/new", () -> volume.rename("log", "new"));
    assertReported("delete data/log", "data/log", () -> volume.delete("log"));
    assertReported("sync data/set-aside", "data/log", () -> volume.setAside("log"));
    assertReported("sync data/set-aside", "data/set-aside", volume::clearAside);
    assertReported("sync .", "other", () -> FileVolume.lock(files.path("other")));
  }

  @Test
  void shortCallsAreContinued() throws IOException {
    files.bytesPerCall = 7;
    log.write(10, noise(100), 5, 90);
    byte[] read = noise(100);
    Arrays.fill(read, 5, 95, (byte) 0);
    log.read(10, read, 5, 90);

    assertThat(read).isEqualTo(noise(100));
    assertThat(Files.readAllBytes(root.resolve("data/log")))
        .hasSize(100)
        .endsWith(Arrays.copyOfRange(read, 5, 95));
  }

  @Test
  void aReadPastTheEndIsDamage() throws IOException {
    log.write(0, noise(3), 0, 3);

    assertThatThrownBy(() -> log.read(0, new byte[4], 0, 4)).isInstanceOf(DamageException.class);
  }

  @Test
  void aDirectoryServesOneReplicaAtATime() throws IOException {
    assertThatIOException()
        .isThrownBy(() -> FileVolume.lock(files.path("data")))
        .withMessageContaining("in use");
    volume.close();

    assertThatIOException().isThrownBy(() -> log.write(0, noise(3), 0, 3));
    volume = FileVolume.lock(files.path("data"));
  }
}
