package dev.curia.cli.lock;

import dev.curia.base.Linux;
import dev.curia.cli.lock.Family.Stat;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;

/**
 * The process that ends the command's family in time, also if the holder is frozen or dead.
 *
 * <p>It writes a byte once it is ready, and then reads pairs of deadlines, for TERM and KILL. They
 * are the host's uptime, so one that is read late cannot extend a lease. It exits when the family
 * is gone: with 0, or with {@link StoreCommand#LEASE_LOST} if a deadline has passed.
 */
final class Guard {
  /** Runs its arguments when the guard dies, in case one command has killed both JVMs. */
  private static final String LAST_RESORT = "read _; exec \"$@\"";

  /** Timers stop while the host is suspended and the lease does not, so never sleep for long. */
  private static final long MAX_SLEEP_MILLIS = 20;

  private static final long LEFTOVER_TERM_MILLIS = 200;
  private static final long LEFTOVER_KILL_MILLIS = 700;
  private static final long NONE = Long.MAX_VALUE;

  private final Stat command;
  private final Family family;
  private volatile long termAtMillis = NONE;
  private volatile long killAtMillis = NONE;
  private volatile boolean isHolderGone;

  private Guard(Stat command) {
    this.command = command;
    this.family = new Family(command);
  }

  /** Takes the {@link Stat#words} of the command. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Process lastResort =
        new ProcessBuilder(
                Jvm.command(List.of("sh", "-c", LAST_RESORT, "sh"), Family.class, List.of(args)))
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
    Guard guard = new Guard(Stat.parse(args));
    new Thread(guard::listen).start();
    System.out.write(0);
    System.out.flush();
    int status = guard.run();
    // By its handle, since Process would close the pipe as well.
    lastResort.toHandle().destroyForcibly();
    Runtime.getRuntime().halt(status);
  }

  private void listen() {
    try (DataInputStream in = new DataInputStream(System.in)) {
      while (true) {
        termAtMillis = in.readLong();
        killAtMillis = in.readLong();
      }
    } catch (IOException end) {
      isHolderGone = true;
    }
  }

  private int run() throws InterruptedException {
    // A brief command is noticed at once, and a long one costs little.
    for (long polls = 0; command.isUnchanged() && isLeased(termAtMillis); polls++) {
      Thread.sleep(Math.min(MAX_SLEEP_MILLIS, 2 + polls / 100));
    }
    Stat now = command.now();
    if (now != null && now.parent() != command.parent()) {
      // Whoever killed curia meant the command.
      family.kill();
    } else if (isHolderGone) {
      // Before a grant, the command's process ends by itself, with the status that it was told.
      if (termAtMillis != NONE) {
        family.kill();
        StoreCommand.say("the process that held the lock died, so the command was killed");
      }
    } else if (now != null || !isLeased(killAtMillis)) {
      endFamily(0, killAtMillis - Linux.uptimeMillis());
      return StoreCommand.LEASE_LOST;
    } else {
      endFamily(LEFTOVER_TERM_MILLIS, LEFTOVER_KILL_MILLIS);
    }
    return 0;
  }

  /** Sends TERM and then KILL to whatever is left after these times, or sooner if it must. */
  private void endFamily(long termAfterMillis, long killAfterMillis) throws InterruptedException {
    long start = Linux.uptimeMillis();
    boolean warned = false;
    while (!family.members().isEmpty()) {
      long elapsed = Linux.uptimeMillis() - start;
      if (elapsed >= killAfterMillis || !isLeased(killAtMillis)) {
        family.kill();
      } else if (elapsed >= termAfterMillis && !warned) {
        warned = true;
        family.terminate();
      } else {
        Thread.sleep(MAX_SLEEP_MILLIS / 2);
      }
    }
  }

  private boolean isLeased(long untilMillis) {
    return !isHolderGone && Linux.uptimeMillis() < untilMillis;
  }
}
