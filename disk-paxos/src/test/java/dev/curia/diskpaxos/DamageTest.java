package dev.curia.diskpaxos;

import static dev.curia.diskpaxos.Disks.bytes;
import static dev.curia.diskpaxos.Disks.problems;
import static dev.curia.diskpaxos.Disks.text;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.diskpaxos.table.Registers;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A bad disk costs its vote and nothing else, status names it, and repair replaces it. */
@Timeout(120)
class DamageTest {
  private static final Duration BRIEF = Duration.ofMillis(500);

  @TempDir Path directory;
  private List<String> disks;
  private String a;
  private String b;
  private String c;

  @BeforeEach
  void init() throws Exception {
    disks = Disks.init(directory);
    a = disks.get(0);
    b = disks.get(1);
    c = disks.get(2);
  }

  @Test
  void statusNamesEachKindOfFaultWhileTheStoreGoesOn() throws Exception {
    Disks.overwrite(c, Disks.firstCell(Registers.ofValue(0)) + 20, bytes("rot"));
    assertGoesOnWith("damaged in 1 of 64 registers");

    try (RandomAccessFile file = new RandomAccessFile(c, "rw")) {
      file.setLength(Disks.firstCell(Registers.FOR_LOCKS));
    }
    assertGoesOnWith("truncated, or not a Curia disk in 32 of 64 registers");

    Disks.overwrite(c, 20, bytes("rot"));
    assertGoesOnWith("damaged header");

    Disks.zero(c);
    assertGoesOnWith("blank");

    Files.delete(Path.of(c));
    assertGoesOnWith("missing");

    DiskStore.init(List.of(c));
    assertGoesOnWith("belongs to another store");

    Files.delete(Path.of(c));
    Files.createSymbolicLink(Path.of(c), Path.of(a));
    assertGoesOnWith("a duplicate of " + a);
  }

  @Test
  void statusNamesAHungDisk() throws Exception {
    try (Client client = new Client(disks, DiskStore.DEFAULT_TIMEOUT, 2)) {
      StoreStatus status = new Inspection(client.lanes, Duration.ofSeconds(2).toNanos()).run();

      assertThat(status.available()).isTrue();
      assertThat(status.disks().get(2).problem()).contains("does not answer");
    }
  }

  @Test
  void aDiskThatComesBackEmptyCannotHelpAStaleOneToAMajority() throws Exception {
    try (Client writer = new Client(disks, DiskStore.DEFAULT_TIMEOUT, 2)) {
      writer.store.register(0).compareAndSet(0, bytes("on a and b"));
      writer.kill();
    }
    try (Client reader = new Client(disks, BRIEF.multipliedBy(2))) {
      reader.hang(0);
      Disks.overwrite(b, Disks.BLOCK, new byte[(int) Disks.firstCell(Registers.COUNT - 1)]);

      assertThatThrownBy(reader.store.register(0)::read)
          .isInstanceOf(NoMajorityException.class)
          .hasMessageContaining(b + ": damaged");
    }
  }

  @Test
  void twoPathsToOneDiskAreOneVote() throws Exception {
    assertThatThrownBy(() -> DiskStore.open(List.of(a, a, a + "-gone"), BRIEF))
        .isInstanceOf(NoMajorityException.class)
        .hasMessageContaining("duplicate");

    try (Client client = new Client(List.of(a, a, b), BRIEF.multipliedBy(2))) {
      client.hang(2);
      assertThatThrownBy(() -> client.store.agree("name", bytes("x")))
          .isInstanceOf(NoMajorityException.class)
          .hasMessageContaining("duplicate");
    }
  }

  @Test
  void everyDiskCanBeReplacedInTurnUnderAHeldLock() throws Exception {
    try (DiskStore store = DiskStore.open(disks);
        Lease lease = store.lock("held").acquire()) {
      store.agree("kept", bytes("value"));
      for (String disk : disks) {
        Disks.zero(disk);
        DiskStore.repair(disks, disk, disk);
        assertThat(problems(disks)).containsOnly("ok");
      }

      assertThat(text(store.agree("kept", bytes("other")))).isEqualTo("value");
      assertThat(lease.isHeld()).isTrue();
      assertThat(DiskStore.status(disks).id()).contains(store.id());
      assertThat(DiskStore.status(disks).holders())
          .extracting(Holder::token)
          .containsExactly(lease.token());
    }
  }

  @Test
  void aDiskThatIsStillBeingWrittenCanBeRepairedInPlace() throws Exception {
    AtomicBoolean repaired = new AtomicBoolean();
    try (DiskStore store = DiskStore.open(disks)) {
      FutureTask<Long> writes =
          new FutureTask<>(() -> {
            long version = 0;
            while (!repaired.get()) {
              assertThat(store.register(0).compareAndSet(version++, bytes("x"))).isTrue();
            }
            return version;
          });
      new Thread(writes).start();

      DiskStore.repair(disks, c, c);
      repaired.set(true);

      assertThat(writes.get()).isPositive().isEqualTo(store.register(0).read().version());
      assertThat(problems(disks)).containsOnly("ok");
    }
  }

  @Test
  void aReplacedDiskThatComesBackHasNoVote() throws Exception {
    Path copy = Files.copy(Path.of(c), directory.resolve("copy"));
    DiskStore.repair(disks, c, c);

    Files.move(copy, Path.of(c), REPLACE_EXISTING);

    assertGoesOnWith("replaced, or not yet repaired");
  }

  @Test
  void repairMovesToANewDisk() throws Exception {
    String d = directory.resolve("d").toString();
    Files.delete(Path.of(c));

    DiskStore.repair(disks, c, d);
    Files.delete(Path.of(a));

    disks = List.of(b, d, a);
    assertGoesOnWith("missing");
  }

  @Test
  void repairDestroysNothingThatIsNeeded() throws Exception {
    String precious = Files.writeString(directory.resolve("precious"), "data").toString();
    assertThatThrownBy(() -> DiskStore.repair(disks, c, precious))
        .hasMessageContaining("holds data");
    assertThatThrownBy(() -> DiskStore.repair(disks, c, a)).hasMessageContaining("another of");
    assertThat(Path.of(precious)).hasContent("data");

    Disks.overwrite(a, Disks.firstCell(0) + 20, bytes("rot"));
    try (Client client = new Client(disks, BRIEF.multipliedBy(2))) {
      var lane = client.lanes.all().get(2);
      Quorum quorum = Quorum.connect(client.lanes, BRIEF.toNanos() * 2);
      assertThatThrownBy(() -> Formatting.repair(quorum, lane, lane))
          .isInstanceOf(NoMajorityException.class);
    }
    assertThat(problems(disks)).containsExactly("damaged in 1 of 64 registers", "ok", "ok");
  }

  private void assertGoesOnWith(String problem) throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      Register register = store.register(0);
      assertThat(register.compareAndSet(register.read().version(), bytes(problem))).isTrue();
      assertThat(store.lock("lock").tryAcquire(Duration.ZERO)).isPresent();
    }
    assertThat(problems(disks)).containsExactly("ok", "ok", problem);
  }
}
