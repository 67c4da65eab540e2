package dev.curia.diskpaxos;

import static dev.curia.diskpaxos.Disks.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class S3Test {
  @AutoClose private final FakeS3 s3 = new FakeS3();
  private final List<String> disks = List.of(s3.disk("a"));

  S3Test() throws Exception {}

  @Test
  void initRefusesAServiceThatIgnoresConditions() {
    s3.ignoresConditions = true;

    assertThatThrownBy(() -> DiskStore.init(disks)).hasMessageContaining("ignores conditional");
    assertThat(s3.objects).isEmpty();
  }

  @Test
  void initOutlastsConflictsAndLostReplies() throws Exception {
    s3.conflictsToReport.set(2);
    s3.repliesToLose.set(1);

    assertThat(DiskStore.init(disks)).isNotNull();
    assertThat(s3.conflictsToReport).hasValue(0);
  }

  @Test
  void aServiceThatStartsToIgnoreConditionsGetsNoWrite() throws Exception {
    DiskStore.init(disks);
    s3.ignoresConditions = true;

    try (DiskStore store = DiskStore.open(disks, Duration.ofSeconds(2))) {
      assertThatThrownBy(() -> store.agree("name", bytes("x")))
          .isInstanceOf(NoMajorityException.class);
      assertThat(store.agreed("name")).isEmpty();
    }
  }

  @Test
  void initOverwritesNoObject() {
    s3.objects.put("/bucket/a/curia-register-63", bytes("data"));

    assertThatThrownBy(() -> DiskStore.init(disks)).hasMessageContaining("holds data");
    assertThat(s3.objects).hasSize(1);
  }

  @Test
  void racingWritersWhoseRepliesAreLostWinEachVersionOnce() throws Exception {
    DiskStore.init(disks);
    AtomicInteger wins = new AtomicInteger();
    try (DiskStore store = DiskStore.open(disks)) {
      Register register = store.register(0);
      for (int version = 0; version < 8; version++) {
        long expected = version;
        s3.repliesToLose.set(2);
        Disks.inParallel(
            3, i -> () -> wins.addAndGet(register.compareAndSet(expected, bytes("w" + i)) ? 1 : 0));
        assertThat(wins).hasValue(version + 1);
      }
    }
  }

  @Test
  void aMissingObjectCostsAVoteUntilItIsRepaired() throws Exception {
    List<String> three = List.of(s3.disk("a"), s3.disk("b/"), s3.disk("c/d"));
    DiskStore.init(three);
    s3.objects.remove("/bucket/b/curia-register-5");
    assertThat(Disks.problems(three)).containsExactly("ok", "damaged in 1 of 64 registers", "ok");

    DiskStore.repair(three, three.get(1), three.get(1));

    assertThat(Disks.problems(three)).containsOnly("ok");
  }

  @Test
  void aRequestThatStallsLosesNoLock() throws Exception {
    DiskStore.init(disks);
    // The lease would end before the request times out.
    try (DiskStore store = DiskStore.open(disks);
        Lease lease = store.lock("kept").withTtl(Duration.ofSeconds(6)).acquire()) {
      for (int stalls = 0; stalls < 3; stalls++) {
        s3.requestsToStall.set(1);
        await().until(() -> s3.requestsToStall.get() == 0);
        long end = System.nanoTime() + lease.remaining().toNanos();
        await()
            .until(() ->
                !lease.isHeld()
                    || System.nanoTime() + lease.remaining().toNanos() > end + 100_000_000);
        assertThat(lease.isHeld()).isTrue();
      }
    }
  }
}
