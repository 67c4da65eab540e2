package dev.curia.cli.lock;

import dev.curia.diskpaxos.DiskStore;
import dev.curia.diskpaxos.Holder;
import dev.curia.diskpaxos.Lease;
import dev.curia.diskpaxos.Lock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
      "71:the guard process failed",
      "75:the lock was lost, and the command killed",
      "78:the disks are not one store",
      "126, 127:the command cannot be run"
    })
final class RunCommand extends StoreCommand {
  @Option(
      names = {"-n", "--nonblock", "--nb"},
      description = "Give up as soon as the holder is seen to be alive.")
  private boolean nonblock;

  @Option(
      names = {"-w", "--timeout", "--wait"},
      paramLabel = "SECS",
      description = "Give up after this long, if the holder is alive.")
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

  @Parameters(index = "0", paramLabel = "NAME", description = "The lock; it needs no set-up.")
  private String name = "";

  @Parameters(
      index = "1..*",
      paramLabel = "COMMAND",
      parameterConsumer = AllTheRest.class,
      description = "The command and its arguments.")
  private List<String> command = new ArrayList<>();

  private boolean saidWaiting;

  @Override
  int run() throws IOException {
    validate();
    Duration wait = timeout == null ? Duration.ZERO : seconds("-w", timeout);
    Duration timeToLive = seconds("--ttl", ttl);
    List<String> disks = disks();
    // Started first, so that its JVM boots while this one takes the lock.
    Guarded guarded = Guarded.launch(name, command.size());
    try (guarded;
        DiskStore store = DiskStore.open(disks)) {
      Lock lock = store.lock(name).withTtl(timeToLive).onWait(this::sayWaiting);
      Optional<Lease> lease =
          nonblock || timeout != null ? lock.tryAcquire(wait) : Optional.of(lock.acquire());
      return lease.isPresent() ? guarded.runUnder(lease.get(), timeToLive) : busyStatus;
    } catch (InterruptedException e) {
      return guarded.statusOfInterruption();
    }
  }

  private void validate() {
    if (command.isEmpty()) {
      throw new IllegalArgumentException("name a command to run: curia lock NAME -- COMMAND...");
    }
    if (nonblock && timeout != null) {
      throw new IllegalArgumentException("give -n or -w, not both");
    }
    if (busyStatus < 0 || busyStatus > 255) {
      throw new IllegalArgumentException("-E takes an exit status from 0 to 255");
    }
    // The JVM could not decode it, so it would mean another lock than it does on other hosts.
    if (name.indexOf('\uFFFD') >= 0) {
      throw new IllegalArgumentException(
          "the name is not valid in this locale; try LC_ALL=C.UTF-8");
    }
  }

  private static Duration seconds(String option, String text) {
    String number = text.strip();
    if (!number.matches("(\\d+\\.?\\d*|\\.\\d+)[sS]?")) {
      throw new IllegalArgumentException(
          option + " takes seconds, such as 2.5, not '" + text + "'");
    }
    return Duration.ofMillis(Math.round(1000 * Double.parseDouble(number.replaceAll("[sS]", ""))));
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
