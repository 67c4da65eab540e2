package dev.curia.diskpaxos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.diskpaxos.layout.StoredBlocks;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class InitTest {
  @TempDir Path directory;

  @Test
  void writesNothingIfAnyDiskHoldsData() throws Exception {
    List<String> disks = Disks.paths(directory, "a", "b", "c");
    Disks.overwrite(disks.get(2), 9_000_000, Disks.bytes("after many zeros"));

    assertRefused(disks, disks.get(2) + ": holds data");

    assertThat(Path.of(disks.get(0))).doesNotExist();
    assertThat(Path.of(disks.get(2))).hasSize(9_000_016);
  }

  @Test
  void takesZerosButNeverAStore() throws Exception {
    List<String> disks = List.of(Files.write(directory.resolve("a"), new byte[5000]).toString());
    DiskStore.init(disks);
    assertRefused(disks, "already belongs to a store");

    Disks.overwrite(disks.get(0), 0, new byte[Disks.BLOCK]);
    assertRefused(disks, "holds data");
  }

  @Test
  void namesWhatIsWrongWithAList() {
    assertRefused(Disks.paths(directory, "a", "b", "./a"), "two of the listed disks are the same");
    assertRefused(Disks.paths(directory, "no/such"), "its directory does not exist");
    assertRefused(List.of(directory.toString()), "is a directory");
    for (String list : List.of("", "a,b", "http://host/a", "s3://", "s3://b/p?bucket=c")) {
      assertThatIllegalArgumentException().isThrownBy(() -> DiskStore.init(DiskStore.split(list)));
    }
    assertThat(DiskStore.split(" /a, /b c\r\n/d,\n")).containsExactly("/a", "/b c", "/d");
  }

  @Test
  void opensOnlyTheWholeListOfOneStore() throws Exception {
    List<String> disks = Disks.init(directory);

    assertThatThrownBy(() -> DiskStore.open(disks.subList(0, 2)))
        .isInstanceOf(WrongStoreException.class)
        .hasMessageContaining("list each of the store's 3 disks");
  }

  @Test
  void refusesAnUnknownFormatVersion() throws Exception {
    List<String> disks = Disks.paths(directory, "a");
    Disks.overwrite(disks.get(0), 0, StoredBlocks.headerOfVersion(2));

    assertThatThrownBy(() -> DiskStore.open(disks)).hasMessageContaining("has format version 2");
    assertRefused(disks, "has format version 2");
  }

  @Test
  void aRebuiltStoreGrantsHigherTokens() throws Exception {
    List<String> disks = Disks.paths(directory, "a");
    long last = 0;
    for (int life = 0; life < 2; life++) {
      DiskStore.init(disks);
      try (DiskStore store = DiskStore.open(disks)) {
        long token = store.lock("lock").acquire().token();
        assertThat(token).isGreaterThan(last);
        last = token;
      }
      Files.delete(Path.of(disks.get(0)));
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void disksAreOpenedPastTheCacheAndSynchronously() throws Exception {
    int directAndDsync = 040000 | 010000;
    List<String> disks = Disks.paths(directory.toRealPath(), "a");
    DiskStore.init(disks);
    List<Integer> flags = new ArrayList<>();
    try (DiskStore _ = DiskStore.open(disks)) {
      for (File descriptor : new File("/proc/self/fd").listFiles()) {
        if (descriptor.getCanonicalPath().equals(disks.get(0))) {
          String line =
              Files.readAllLines(Path.of("/proc/self/fdinfo", descriptor.getName())).get(1);
          flags.add(Integer.parseInt(line.replace("flags:", "").strip(), 8) & directAndDsync);
        }
      }
    }
    assertThat(flags).containsOnly(directAndDsync);
  }

  private static void assertRefused(List<String> disks, String reason) {
    assertThatThrownBy(() -> DiskStore.init(disks))
        .isInstanceOf(WrongStoreException.class)
        .hasMessageContaining(reason);
  }
}
