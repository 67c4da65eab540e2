package dev.curia.cli.lock;

import dev.curia.base.Text;
import dev.curia.diskpaxos.NoMajorityException;
import dev.curia.diskpaxos.WrongStoreException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** Turns a subcommand's failure into one line and an exit status from sysexits.h, as flock does. */
@Command(exitCodeOnInvalidInput = StoreCommand.USAGE)
abstract class StoreCommand implements Callable<Integer> {
  static final int DEGRADED = 1;
  static final int USAGE = 64;
  static final int NO_MAJORITY = 69;
  static final int SYSTEM_ERROR = 71;
  static final int LEASE_LOST = 75;
  static final int WRONG_STORE = 78;

  @ParentCommand private @Nullable LockCommand parent;
  @Spec private @Nullable CommandSpec spec;

  abstract int run() throws IOException, InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    try {
      String subcommand = Objects.requireNonNull(spec).name();
      if (!subcommand.equals("run") && parsed().originalArgs().contains("--")) {
        throw new IllegalArgumentException(
            "'%s' runs no command; for a lock of that name, write: curia lock run %<s -- COMMAND..."
                .formatted(subcommand));
      }
      return run();
    } catch (IllegalArgumentException e) {
      return fail(USAGE, e);
    } catch (NoMajorityException e) {
      return fail(NO_MAJORITY, e);
    } catch (WrongStoreException e) {
      return fail(WRONG_STORE, e);
    } catch (IOException e) {
      return fail(SYSTEM_ERROR, e);
    }
  }

  final List<String> disks() {
    return Objects.requireNonNull(parent).disks();
  }

  final ParseResult parsed() {
    return Objects.requireNonNull(spec).commandLine().getParseResult();
  }

  static void say(String message) {
    System.err.println("curia: " + Text.printable(message));
  }

  private static int fail(int status, Exception e) {
    say(String.valueOf(e.getMessage()));
    return status;
  }
}
