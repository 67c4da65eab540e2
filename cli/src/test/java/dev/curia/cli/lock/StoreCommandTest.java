package dev.curia.cli.lock;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.diskpaxos.DiskStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class StoreCommandTest {
  @TempDir Path directory;
  @AutoClose private Shell shell;

  @BeforeEach
  void openShell() {
    shell = new Shell(directory);
  }

  @Test
  void initStatusAndRepair() throws Exception {
    List<String> disks = List.of("a", "b b", "c");
    shell.lock(List.of(), "init", "a", "b b", "c").expect(0);
    assertThat(shell.lock(disks, "init").expect(78)).contains("a: already belongs to a store");

    Files.delete(directory.resolve("c"));
    shell
        .lock(disks, "say \"hi\"", "sh", "-c", "echo started; sleep 600")
        .awaitOutput("started")
        .awaitOutput("the store is degraded: c: missing");
    shell
        .lock(disks, "dead", "sh", "-c", "echo started; sleep 600")
        .awaitOutput("started")
        .holder()
        .destroyForcibly();
    assertThat(shell.lock(List.of(), "status", "--disks", "a, b b ,c").expect(1))
        .contains(
            "but degraded",
            "lock dead: silent",
            "disk b b: ok",
            "disk c: missing",
            "lock say \"hi\": held by");
    assertThat(shell.lock(disks, "repair", "c", "d").expect(0)).endsWith("a,b b,d\n");
    assertThat(shell.lock(disks, "--disks=a,b b,d", "status", "--json").expect(0))
        .containsIgnoringWhitespaces(
            "\"available\": true", "\"location\": \"d\", \"state\": \"ok\"")
        .contains("\"name\": \"say \\\"hi\\\"\"");

    assertThat(shell.lock(List.of("a", "x", "y"), "status").expect(69)).contains("no majority");
  }

  @Test
  void initOnAFullDiskNamesItAndWorksOnceThereIsRoom() throws Exception {
    List<String> words = new ArrayList<>(List.of("sh", "-c", "ulimit -f 9000; exec \"$@\"", "sh"));
    words.addAll(Shell.curiaLock());
    words.add("init");

    assertThat(shell.start("small", words).expect(78)).contains("small: ", "delete or zero");

    Files.delete(directory.resolve("small"));
    shell.lock(List.of("small"), "init").expect(0);
    assertThat(DiskStore.status(List.of(directory + "/small")).available()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x true                         | 64 | --disks or CURIA_DISKS
          --disks a x                    | 64 | name a command
          --disks a --ttl soon x true    | 64 | --ttl takes seconds
          --disks a -n -w 1 x true       | 64 | not both
          --disks a --shared x true      | 64 | --shared
          --disks a,b,c x true           | 69 | a: missing; b: missing; c: missing
          init a b                       | 64 | 1, 3 or 5 disks
          init -- migrate                | 64 | curia lock run init --
          --disks a status -- ./job.sh   | 64 | curia lock run status --
          --disks a x -c echo hi         | 64 | -c takes one last word
          --disks a,b,c repair d         | 64 | d is not one of
          """)
  void aMistakeGetsItsCauseAndStatus(String line, int status, String cause) throws Exception {
    assertThat(shell.lock(List.of(), line.split(" ", -1)).expect(status)).contains(cause);
  }
}
