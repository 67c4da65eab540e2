package dev.curia.diskpaxos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.diskpaxos.io.Lanes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreSiteTest {
  @Test
  void aFrozenDiskCostsOneThreadAndIsUsedAgainWhenItThaws(@TempDir Path directory)
      throws Exception {
    List<String> disks = List.of(directory.resolve("disk").toString());
    UUID id = DiskStore.init(disks);
    Lanes lanes = Lanes.of(disks);
    Semaphore thaw = new Semaphore(0);
    try (StoreSite site = new StoreSite(lanes, Duration.ofMillis(100))) {
      var _ =
          lanes
              .all()
              .get(0)
              .submit(
                  lane -> {
                    thaw.acquireUninterruptibly();
                    return true;
                  },
                  0,
                  result -> {});
      for (int i = 0; i < 3; i++) {
        assertThatThrownBy(site::current).hasMessageContaining("does not answer");
      }
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> thread.getName().endsWith(disks.get(0)))
          .hasSize(1);

      thaw.release();
      Awaitility.await().ignoreExceptions().until(() -> site.current().id().equals(id));
    }
  }

  @Test
  void aStoreThatIsMadeAnewOnS3IsFound() throws Exception {
    try (FakeS3 s3 = new FakeS3()) {
      List<String> disks = List.of(s3.disk("site"));
      try (StoreSite site = new StoreSite(disks, DiskStore.DEFAULT_TIMEOUT)) {
        for (int life = 0; life < 2; life++) {
          assertThatThrownBy(site::current).hasMessageContaining("blank");
          UUID id = DiskStore.init(disks);

          assertThat(site.current().id()).isEqualTo(id);
          assertThat(site.current().agreed("name")).isEmpty();
          s3.objects.clear();
        }
      }
    }
  }
}
