package dev.curia.cli.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curia.cli.lock.Shell.Job;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContestIT {
  @TempDir Path directory;
  private Shell shell;
  private final List<String> loopDevices = new ArrayList<>();

  @BeforeEach
  void openShell() {
    shell = new Shell(directory);
  }

  @AfterEach
  void cleanUp() throws Exception {
    shell.close();
    for (String device : loopDevices) {
      shell.start("losetup", "--detach", device).expect(0);
    }
  }

  @Test
  void onFilesOfWhichOneIsZeroedMidway() throws Exception {
    List<String> disks = List.of("a", "b", "c");
    shell.lock(disks, "init").expect(0);
    Contest contest = new Contest(shell, directory, contender -> disks);

    contest.runUntil(15, 16);
    shell.start("dd", "if=/dev/zero", "of=b", "bs=1M", "count=128", "conv=notrunc,fsync").expect(0);
    contest.runUntil(30, 16);

    contest.verify();
    assertThat(shell.lock(disks, "status").expect(1)).contains("disk b: blank");
  }

  /** Two devices on one file have separate page caches, as two hosts on one SAN volume do. */
  @Test
  void onABlockDeviceWithTwoCaches() throws Exception {
    shell.start("truncate", "--size=128M", "volume").expect(0);
    for (int host = 0; host < 2; host++) {
      Job attach = shell.start("sh", "-c", "losetup --find --show volume");
      assumeTrue(attach.status() == 0, attach.output());
      loopDevices.add(attach.output().strip());
    }
    shell.lock(loopDevices.subList(0, 1), "init").expect(0);
    Contest contest = new Contest(shell, directory, it -> List.of(loopDevices.get(it % 2)));

    contest.runUntil(10, 16);

    contest.verify();
  }

  @Test
  void onTwoS3PrefixesAndAFileThatIsLostMidway() throws Exception {
    Seaweed s3 = new Seaweed(shell, directory);
    List<String> disks = List.of(s3.disk("a"), s3.disk("b"), "file");
    shell.lock(disks, "init").expect(0);
    Contest contest = new Contest(shell, directory, contender -> disks);

    contest.runUntil(4, 16);
    shell.start("truncate", "--size=0", "file").expect(0);
    contest.runUntil(10, 16);

    contest.verify();
    shell.lock(disks, "repair", "file", s3.disk("c")).expect(0);
    List<String> repaired = List.of(s3.disk("a"), s3.disk("c"), "gone");
    assertThat(shell.lock(repaired, "status").expect(1)).contains(s3.disk("c") + ": ok");
  }
}
