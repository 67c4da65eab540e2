package dev.curia.cli.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curia.base.Linux;
import dev.curia.cli.lock.Family.Stat;
import dev.curia.diskpaxos.Lease;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The holder's side of a command that runs under a {@link Guard}. Each covers for the other. The
 * command's process is made by {@code lock.bash}, and waits for a line from here.
 */
final class Guarded {
  private static final long TICK_MILLIS = 25;

  private final Stat command;
  private final Process guard;
  private final Thread waiter = Thread.currentThread();
  private boolean isWaiting = true;

  private Guarded(Stat command, Process guard) {
    this.command = command;
    this.guard = guard;
  }

  /**
   * Until the command starts, its end interrupts the calling thread. Gives null if it has ended
   * already.
   */
  static @Nullable Guarded launch() throws IOException {
    Long pid = Long.getLong("curia.lock.command");
    if (pid == null || !Linux.IS_PRESENT) {
      throw new IOException("'curia lock run' needs Linux, and must be started by bin/curia");
    }
    Stat command = Stat.of(pid);
    if (command == null) {
      return null;
    }
    var guard = new ProcessBuilder(Jvm.command(List.of(), Guard.class, command.words()));
    Guarded guarded = new Guarded(command, guard.redirectError(Redirect.INHERIT).start());
    var _ = guarded.guard.onExit().thenRun(guarded::interruptWait);
    return guarded;
  }

  private synchronized void interruptWait() {
    if (isWaiting) {
      waiter.interrupt();
    }
  }

  /** Has the command's process end with this status. */
  void giveUp(int status) throws IOException {
    tell("exit " + status);
  }

  /** The pipe is this process's standard input, which leaves its output for help and errors. */
  private static void tell(String line) throws IOException {
    new FileOutputStream(FileDescriptor.in).write((line + "\n").getBytes(UTF_8));
  }

  /**
   * Starts the command with this line, and returns 0 or the status of a failure once its family is
   * gone. Meanwhile it runs {@code eachTick}.
   */
  int runUnder(Lease lease, Duration ttl, String line, Runnable eachTick)
      throws IOException, InterruptedException {
    synchronized (this) {
      isWaiting = false;
    }
    if (Thread.interrupted() || guard.getInputStream().read() < 0) {
      return statusOfInterruption();
    }
    sendDeadlines(lease, ttl);
    // This process may have been frozen since the grant. If it is from here on, the guard acts.
    if (lease.isHeld()) {
      tell(line);
    }
    // A frozen guard would in the end block the thread that writes to it.
    Thread.ofPlatform().daemon().start(() -> keepSendingDeadlines(lease, ttl));
    while (!guard.waitFor(TICK_MILLIS, MILLISECONDS) && lease.isHeld()) {
      eachTick.run();
    }
    if (!guard.isAlive() && guard.exitValue() == 0) {
      return 0;
    }
    new Family(command).kill();
    if (!guard.isAlive() && guard.exitValue() != StoreCommand.LEASE_LOST) {
      StoreCommand.say("the guard died, so the command was killed");
      return StoreCommand.SYSTEM_ERROR;
    }
    guard.destroyForcibly();
    StoreCommand.say("the lock was lost, so the command was killed: " + reasonOfLoss(lease));
    return StoreCommand.LEASE_LOST;
  }

  private static String reasonOfLoss(Lease lease) {
    return lease
        .lost()
        .completeOnTimeout(
            "it was not renewed in time", lease.remaining().toMillis() + TICK_MILLIS, MILLISECONDS)
        .join();
  }

  /** For a wait that the guard's exit has ended. Usually the command's process got a signal. */
  int statusOfInterruption() throws InterruptedException {
    if (guard.waitFor() == 0) {
      return 0;
    }
    StoreCommand.say("the guard ended with status " + guard.exitValue());
    return StoreCommand.SYSTEM_ERROR;
  }

  /** Whether the process that its caller knows as curia still waits. */
  boolean isWanted() {
    Stat self = Stat.of(ProcessHandle.current().pid());
    return self != null && self.parent() == command.parent();
  }

  private void keepSendingDeadlines(Lease lease, Duration ttl) {
    try {
      while (lease.isHeld()) {
        Thread.sleep(TICK_MILLIS);
        sendDeadlines(lease, ttl);
      }
    } catch (IOException | InterruptedException expected) {
      // The guard has ended, which the main thread sees.
    }
  }

  private void sendDeadlines(Lease lease, Duration ttl) throws IOException {
    // The clock is read first, so that a pause between the two readings can only shorten the lease.
    long end = Linux.uptimeMillis() + lease.remaining().toMillis();
    OutputStream out = guard.getOutputStream();
    out.write(
        ByteBuffer.allocate(2 * Long.BYTES).putLong(end - ttl.toMillis() / 5).putLong(end).array());
    out.flush();
  }
}
