package dev.curia.cli.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.cli.lock.Shell.Job;
import dev.curia.diskpaxos.DiskStore;
import dev.curia.diskpaxos.Holder;
import dev.curia.diskpaxos.Lease;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class RunCommandTest {
  /** Its family ignores TERM, and holds a kernel lock for as long as any of it lives. */
  private static final String STUBBORN =
      "exec 9>alive; flock 9; trap '' TERM;"
          + " (sleep 300 &); timeout 300 sleep 300 & setsid sleep 300 & echo started; wait";

  private static List<String> disks;

  @TempDir Path directory;
  @AutoClose private Shell shell;

  @BeforeAll
  static void init(@TempDir Path shared) throws Exception {
    disks = List.of(shared.resolve("disk").toString());
    DiskStore.init(disks);
  }

  @BeforeEach
  void openShell() {
    shell = new Shell(directory);
  }

  @Test
  void theCommandGetsItsWordsStreamsAndTokenAndGivesItsStatus() throws Exception {
    String script = "cat; printf '[%s]' \"$CURIA_LOCK_NAME\" \"$CURIA_LOCK_TOKEN\" \"$@\"; exit 42";
    Job job =
        shell.lock(disks, "a b", "--", "sh", "-c", script, "sh", "", "$x *", "-n", "--", "@f");
    try (OutputStream in = job.process().getOutputStream()) {
      in.write("input".getBytes(UTF_8));
    }

    assertThat(job.expect(42)).matches("input\\[a b]\\[\\d{16}]\\Q[][$x *][-n][--][@f]\\E");
    assertThat(holders()).doesNotContain("a b");
  }

  @Test
  void aCommandThatCannotRunHasTheShellsStatus() throws Exception {
    Files.writeString(directory.resolve("text"), "");

    assertThat(shell.lock(disks, "run", "x", "no-such").expect(127)).contains("no-such");
    shell.lock(disks, "run", "x", "./text").expect(126);
  }

  @Test
  void aWaiterSaysWhomItWaitsForAndGivesUpOrStopsWhenTold() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      Lease lease = store.lock("busy").withTtl(Duration.ofHours(4)).acquire();
      Job impatient = shell.lock(disks, "-n", "busy", "touch", "ran");
      Job timed = shell.lock(disks, "--timeout=0.2", "-E", "7", "busy", "touch", "ran");
      Job stopped = shell.lock(disks, "busy", "touch", "ran").awaitOutput("waiting");
      Job patient = shell.lock(disks, "busy", "true").awaitOutput("waiting");
      stopped.process().destroy();

      assertThat(impatient.expect(1))
          .matches(
              "curia: waiting for busy, held by .*:%d with token %d\n"
                  .formatted(ProcessHandle.current().pid(), lease.token()));
      timed.expect(7);
      stopped.expect(143);
      lease.close();
      patient.expect(0);
      assertThat(directory.resolve("ran")).doesNotExist();
    }
  }

  @Test
  void aSignalReachesTheCommandWhichKeepsTheLockUntilItEnds() throws Exception {
    String script = "trap 'echo caught; read line; exit 5' TERM; echo started; sleep 600 & wait";
    Job job = shell.lock(disks, "signalled", "sh", "-c", script).awaitOutput("started");

    shell.signal("TERM", job.process().toHandle());
    job.awaitOutput("caught");

    assertThat(holders()).contains("signalled");
    job.process().getOutputStream().close();
    job.expect(5);
  }

  @Test
  void childrenThatOutliveTheCommandAreDeadBeforeTheRelease() throws Exception {
    shell.lock(disks, "left", "sh", "-c", "exec 9>alive; flock 9; trap '' TERM; sleep 600 &");
    Shell.until(() -> Files.exists(directory.resolve("alive")));

    assertDeadOnceLockIsTaken("left");
  }

  @Test
  void killingCuriaKillsTheCommand() throws Exception {
    stubborn("killed").process().destroyForcibly();

    assertDeadOnceLockIsTaken("killed");
  }

  @Test
  void freezingTheHolderKillsTheCommand() throws Exception {
    Job job = stubborn("frozen");
    shell.signal("STOP", job.holder());

    assertDeadOnceLockIsTaken("frozen");
    shell.signal("CONT", job.holder());
    assertThat(job.expect(75)).contains("the lock was lost");
  }

  @Test
  void killingTheGuardKillsTheCommand() throws Exception {
    Job job = stubborn("unguarded");

    job.guard().destroyForcibly();

    assertDeadOnceLockIsTaken("unguarded");
    assertThat(job.expect(71)).contains("the guard died");
  }

  @Test
  void killingCuriaAndBothItsJvmsKillsTheCommand() throws Exception {
    Job job = stubborn("both");
    ProcessHandle guard = job.guard();
    shell.signal("STOP", guard);
    job.holder().destroyForcibly();
    job.process().destroyForcibly().waitFor();
    guard.destroyForcibly();

    assertDeadOnceLockIsTaken("both");
  }

  @Test
  void losingTheDisksWarnsTheCommandAndNamesThem() throws Exception {
    List<String> own = List.of(directory.resolve("disk").toString());
    DiskStore.init(own);
    String script = "trap 'echo warned' TERM; echo started; while :; do sleep 600 & wait; done";
    Job job = shell.lock(own, "--ttl", "3", "x", "sh", "-c", script).awaitOutput("started");

    Files.write(Path.of(own.get(0)), new byte[0]);

    assertThat(job.expect(75)).contains("warned", "the lock was lost", own.get(0) + ": blank");
  }

  private Job stubborn(String name) throws Exception {
    return shell.lock(disks, "--ttl", "2", name, "sh", "-c", STUBBORN).awaitOutput("started");
  }

  @Test
  void killingTheHolderKillsTheCommand() throws Exception {
    Job job = stubborn("unheld");
    job.holder().destroyForcibly();
    assertDeadOnceLockIsTaken("unheld");
    job.expect(71);
  }

  @Test
  void theCommandHasItsCallersDescriptorsAndSignalsAndNoOthers() throws Exception {
    String look =
        "sh -c 'cat $0; ls /proc/$$/fd; exec grep ^Sig[IB] /proc/self/status' <(echo x) 7</dev/null";
    Job job =
        shell.script(disks, "trap '' USR1; %s >plain; \"$@\" j -- %<s >locked".formatted(look));
    assertThat(job.expect(0)).isEmpty();
    assertThat(directory.resolve("locked")).hasSameTextualContentAs(directory.resolve("plain"));
  }

  @Test
  void eachSignalArrivesOnceBeItSentToCuriaOrToItsGroup() throws Exception {
    Files.writeString(
        directory.resolve("job"),
        """
        for signal in HUP INT QUIT USR1 USR2; do trap "echo $signal" $signal; done
        trap exit TERM
        echo started
        while :; do read -t 1; done
        """);
    Job job = shell.script(disks, "exec \"$@\" signals bash job").awaitOutput("started");
    StringBuilder expected = new StringBuilder("started\n");
    for (String signal : List.of("HUP", "INT", "QUIT", "USR1", "USR2")) {
      for (String group : List.of("", "-")) {
        shell
            .start("bash", "-c", "kill -s " + signal + " -- " + group + job.process().pid())
            .expect(0);
        job.awaitOutput(expected.append(signal).append('\n').toString());
        Shell.until(() -> isIdle(job));
      }
    }
    shell.signal("TERM", job.process().toHandle());
    job.status();
    assertThat(job.output()).isEqualTo(expected.toString());
  }

  /** Signals that come together count as one, so each waits until curia has dealt with the last. */
  private static boolean isIdle(Job job) {
    return job.process()
        .children()
        .filter(child -> child.info().command().orElse("").endsWith("/cat"))
        .anyMatch(RunCommandTest::hasNoSignalWaiting);
  }

  private static boolean hasNoSignalWaiting(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid(), "status"))
          .matches("(?s).*ShdPnd:.0+\n.*");
    } catch (IOException ended) {
      return false;
    }
  }

  @Test
  void aScriptRunsInTheShellAndADaemonThatItStartsLivesOn() throws Exception {
    String script =
        "echo $((6 * 7)); setsid -f sh -c 'echo $$ >daemon; exec sleep 60'; until [ -s daemon ]; do :; done";
    assertThat(shell.lock(disks, "-x", "script", "-c", script).expect(0)).isEqualTo("42\n");
    assertThat(
            ProcessHandle.of(Long.parseLong(Files.readString(directory.resolve("daemon")).strip()))
                .orElseThrow()
                .destroy())
        .isTrue();
  }

  @Test
  void atLeastKeepsOthersOutAfterAShortJobUntilCuriaIsStopped() throws Exception {
    Job first =
        shell.lock(disks, "-n", "--at-least", "600", "cron", "echo", "ran").awaitOutput("ran");
    shell.lock(disks, "-n", "cron", "true").expect(1);
    first.process().destroyForcibly();
    Shell.until(() -> !holders().contains("cron"));
  }

  private void assertDeadOnceLockIsTaken(String name) throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      assertThat(store.lock(name).tryAcquire(Duration.ofSeconds(60))).isPresent();
      shell.start("flock", "-n", "alive", "true").expect(0);
    }
  }

  private static List<String> holders() throws Exception {
    return DiskStore.status(disks).holders().stream().map(Holder::lock).toList();
  }
}
