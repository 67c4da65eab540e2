package dev.curia.cli.lock;

import dev.curia.base.Linux;
import dev.curia.diskpaxos.DiskStore;
import dev.curia.diskpaxos.Holder;
import dev.curia.diskpaxos.Lease;
import dev.curia.diskpaxos.Lock;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = {
      "Wait for a lock, run a command, and release the lock.",
      "The command sees CURIA_LOCK_NAME and CURIA_LOCK_TOKEN. It is killed, with its children,"
          + " before anyone else can take the lock."
    },
    showEndOfOptionsDelimiterInUsageHelp = true,
    exitCodeListHeading = "%nExit status: the command's own, or%n",
    exitCodeList = {
      "1:the lock is busy (see -E)",
      "64:wrong usage",
      "69:no majority of the disks",
      "71:a helper process failed",
      "75:the lock was lost, and the command killed",
      "78:the disks are not one store",
      "126, 127:the command cannot be run"
    })
final class RunCommand extends StoreCommand {
  /** However short the wait. A JVM that has just started needs this to reach S3. */
  private static final Duration LEAST_TIME_TO_OPEN = Duration.ofSeconds(2);

  private static final long HOLD_POLL_MILLIS = 20;

  @Option(
      names = {"-n", "--nonblock", "--nonblocking", "--nb"},
      description = "Give up if the holder is alive. A dead one is outwaited.")
  private boolean nonblock;

  @Option(
      names = {"-w", "--timeout", "--wait"},
      paramLabel = "SECS",
      description = "Give up after this long.")
  private @Nullable String timeout;

  @Option(
      names = {"-E", "--conflict-exit-code"},
      paramLabel = "CODE",
      description = "The exit status on giving up. Default: 1.")
  private int busyStatus = 1;

  @Option(
      names = "--ttl",
      paramLabel = "SECS",
      description = "How long a dead holder keeps the lock. Default: 10.")
  private String ttl = "10";

  @Option(
      names = "--at-least",
      paramLabel = "SECS",
      description = "Keep the lock, and return, no sooner than this long after the command began.")
  private String atLeast = "0";

  @Option(
      names = {"-c", "--command"},
      paramLabel = "SCRIPT",
      description = "Instead of COMMAND: run this, the last word, with $SHELL.")
  private @Nullable String script;

  @Option(
      names = {"-x", "-e", "--exclusive"},
      hidden = true)
  @SuppressWarnings("UnusedVariable") // flock's default, and the only kind of lock here.
  private boolean isExclusive;

  @Parameters(index = "0", paramLabel = "NAME", description = "The lock; it needs no set-up.")
  private String name = "";

  @Parameters(
      index = "1..*",
      paramLabel = "COMMAND",
      parameterConsumer = AllTheRest.class,
      description = "The command and its arguments.")
  private List<String> command = new ArrayList<>();

  private final Set<String> faultyDisks = new HashSet<>();
  private boolean saidWaiting;

  @Override
  int run() throws IOException, InterruptedException {
    validate();
    Duration wait = timeout == null ? ChronoUnit.MILLENNIA.getDuration() : seconds("-w", timeout);
    Duration timeToLive = seconds("--ttl", ttl);
    Duration least = seconds("--at-least", atLeast);
    List<String> disks = disks();

    long startNanos = System.nanoTime();
    // Started first, so that its JVM boots while this one takes the lock.
    Guarded guarded = Guarded.launch();
    if (guarded == null) {
      return 0;
    }
    try (DiskStore store = DiskStore.open(disks, timeToOpen(wait))) {
      Lock lock = store.lock(name).withTtl(timeToLive).onWait(this::sayWaiting);
      Optional<Lease> lease =
          nonblock || wait.isZero()
              ? lock.acquireUnlessInUse()
              : lock.tryAcquire(wait.minusNanos(System.nanoTime() - startNanos));
      if (lease.isEmpty()) {
        warnOfFaults(store);
        guarded.giveUp(busyStatus);
        return 0;
      }
      long endMillis = Linux.uptimeMillis() + least.toMillis();
      int failure =
          guarded.runUnder(
              lease.get(), timeToLive, lineFor(lease.get()), () -> warnOfFaults(store));
      while (failure == 0
          && Linux.uptimeMillis() < endMillis
          && lease.get().isHeld()
          && guarded.isWanted()) {
        Thread.sleep(HOLD_POLL_MILLIS);
      }
      warnOfFaults(store);
      return failure;
    } catch (InterruptedException e) {
      return guarded.statusOfInterruption();
    }
  }

  private static Duration timeToOpen(Duration wait) {
    return Duration.ofMillis(
        Math.clamp(
            wait.toMillis(), LEAST_TIME_TO_OPEN.toMillis(), DiskStore.DEFAULT_TIMEOUT.toMillis()));
  }

  /** The command's words stay with the shell, since Java would mangle those that are not text. */
  private String lineFor(Lease lease) {
    return String.join(
        " ",
        command.isEmpty() ? "script" : "words",
        Integer.toString(command.size()),
        Long.toString(lease.token()),
        name);
  }

  private void warnOfFaults(DiskStore store) {
    store
        .faults()
        .forEach((disk, fault) -> {
          if (faultyDisks.add(disk)) {
            say("the store is degraded: " + disk + ": " + fault);
          }
        });
  }

  private void validate() {
    boolean hasScript = parsed().hasMatchedOption("-c");
    if (command.isEmpty() && !hasScript) {
      throw new IllegalArgumentException("name a command to run: curia lock NAME -- COMMAND...");
    }
    if (hasScript && !(command.isEmpty() && parsed().originalArgs().getLast().equals(script))) {
      throw new IllegalArgumentException("-c takes one last word: curia lock NAME -c 'SCRIPT'");
    }
    if (parsed().hasMatchedOption("-w")) {
      if (parsed().hasMatchedOption("-n")) {
        throw new IllegalArgumentException("give -n or -w, not both");
      }
      nonblock = false;
    }
    if (busyStatus < 0 || busyStatus > 255) {
      throw new IllegalArgumentException("-E takes an exit status from 0 to 255");
    }
  }

  private static Duration seconds(String option, String text) {
    String number = text.strip();
    if (!number.matches("(\\d+\\.?\\d*|\\.\\d+)[sS]?")) {
      throw new IllegalArgumentException(
          option + " takes seconds, such as 2.5, not '" + text + "'");
    }
    return Duration.ofMillis(
        Math.round(
            1000 * Math.min(Integer.MAX_VALUE, Double.parseDouble(number.replaceAll("[sS]", "")))));
  }

  private void sayWaiting(Holder holder) {
    if (!saidWaiting) {
      saidWaiting = true;
      String lock =
          holder.lock().equals(name) ? name : "room for " + name + " beside " + holder.lock();
      say(
          "waiting for %s, held by %s with token %s"
              .formatted(lock, holder.process(), holder.token()));
    }
  }

  /** From the command's first word on, nothing is an option of ours. */
  static final class AllTheRest implements IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli's interface
    public void consumeParameters(Stack<String> args, ArgSpec command, CommandSpec unused) {
      List<String> words = new ArrayList<>();
      while (!args.isEmpty()) {
        words.add(args.pop());
      }
      command.setValue(words);
    }
  }
}
