package dev.curia.diskpaxos;

import static dev.curia.diskpaxos.Disks.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A disk that format version 1 wrote must stay usable. The archive holds its header and the
 * registers that were used, each named by its offset.
 */
class StoredFormatTest {
  @Test
  void aVersion1DiskIsReadAndWritten(@TempDir Path directory) throws Exception {
    List<String> disks = Disks.paths(directory, "disk");
    try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/disk-v1.zip"))) {
      for (ZipEntry part = zip.getNextEntry(); part != null; part = zip.getNextEntry()) {
        Disks.overwrite(disks.get(0), Long.parseLong(part.getName()), zip.readAllBytes());
      }
    }

    Holder holder = DiskStore.status(disks).holders().get(0);
    assertThat(holder.lock()).isEqualTo("nightly");
    assertThat(holder.ttl()).isEqualTo(Duration.ofMillis(500));
    try (DiskStore store = DiskStore.open(disks)) {
      assertThat(store.agreed("cluster").orElseThrow().epoch()).isEqualTo(7);
      assertThat(text(store.agree("cluster", new byte[0]))).isEqualTo("agreed");
      assertThat(text(store.register(3).read().value())).isEqualTo("set");
      assertThat(store.register(3).compareAndSet(1, new byte[0])).isTrue();
      assertThat(store.lock("nightly").acquire().token()).isEqualTo(holder.token() + 1);
    }
  }
}
