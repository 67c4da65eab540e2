package dev.curia.cli.lock;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.cli.lock.Shell.Job;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * Real {@code curia lock run} processes contend for one lock while some are killed and frozen. The
 * kernel judges overlaps: each command and its child hold a flock, which the next must find free.
 */
final class Contest {
  private static final int GRANTS_PER_FAULT = 5;

  /** Every few grants a command hangs, so that only a fault can pass the lock on. */
  private static final String COMMAND =
      """
      exec 9>>kernel
      flock -n 9 || echo "$CURIA_LOCK_TOKEN" >>overlaps
      trap '' TERM
      if [ $(($(wc -l <grants) %% %d)) = 1 ]; then role=hangs pause=600; else role=ends pause=0.02; fi
      echo "$CURIA_LOCK_TOKEN $0 $role" >>grants
      sleep $pause & wait
      """
          .formatted(GRANTS_PER_FAULT);

  private final Shell shell;
  private final Path directory;
  private final IntFunction<List<String>> disksOfContender;
  private final Random random = new Random(1);
  private final List<Job> started = new ArrayList<>();
  private final List<ProcessHandle> frozen = new ArrayList<>();
  private int grantsSeen;
  private int faults;

  Contest(Shell shell, Path directory, IntFunction<List<String>> disksOfContender)
      throws Exception {
    this.shell = shell;
    this.directory = directory;
    this.disksOfContender = disksOfContender;
    Files.createFile(directory.resolve("grants"));
  }

  /** Keeps this many contenders alive until there have been so many grants in all. */
  void runUntil(int grants, int contenders) throws Exception {
    while (grantsSeen < grants) {
      Shell.until(() -> {
        while (living().size() < contenders) {
          startContender();
        }
        return grants().size() > grantsSeen;
      });
      String[] grant = grants().get(grantsSeen++);
      if (grant[2].equals("hangs")) {
        strike(started.get(Integer.parseInt(grant[1])));
      }
    }
  }

  void verify() throws Exception {
    assertThat(directory.resolve("overlaps")).doesNotExist();
    assertThat(grants().stream().map(grant -> Long.valueOf(grant[0])).toList())
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(faults).isGreaterThanOrEqualTo(2);
    for (Job job : started) {
      if (!job.process().isAlive()) {
        assertThat(job.status())
            .as(job.output())
            .isIn(0, StoreCommand.LEASE_LOST, StoreCommand.SYSTEM_ERROR);
      }
    }
  }

  /** Kills the holder and freezes a bystander, or the reverse, and wakes those frozen before. */
  private void strike(Job holder) throws Exception {
    for (ProcessHandle sleeper : frozen) {
      shell.signal("CONT", sleeper);
    }
    List<Job> others = living();
    others.remove(holder);
    Job bystander = others.get(random.nextInt(others.size()));
    boolean killHolder = faults++ % 2 == 1;
    frozen.clear();
    for (Job victim : List.of(holder, bystander)) {
      try {
        if (victim.equals(holder) == killHolder) {
          victim.holder().destroyForcibly();
        } else {
          frozen.add(victim.holder());
          shell.signal("STOP", frozen.getFirst());
        }
      } catch (NoSuchElementException notRunning) {
        // It has yet to start, or has lost its lease on a busy machine.
      }
    }
  }

  private void startContender() throws Exception {
    int number = started.size();
    List<String> disks = disksOfContender.apply(number);
    started.add(shell.lock(disks, "--ttl", "4", "prize", "sh", "-c", COMMAND, "" + number));
  }

  private List<Job> living() {
    return started.stream()
        .filter(job -> job.process().isAlive())
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private List<String[]> grants() throws Exception {
    return Files.readAllLines(directory.resolve("grants")).stream()
        .map(line -> line.split(" ", -1))
        .toList();
  }
}
