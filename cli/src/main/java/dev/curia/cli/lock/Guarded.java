package dev.curia.cli.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curia.base.Linux;
import dev.curia.diskpaxos.Lease;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The holder's side of a command that runs under a {@link Guard}. Each covers for the other. */
final class Guarded implements AutoCloseable {
  private static final long TICK_MILLIS = 25;

  private final Path socket;
  private final ServerSocketChannel listener;
  private final Process guard;
  private final Thread waiter = Thread.currentThread();
  private @Nullable GuardLink running;
  private String interruptingSignal = "";

  private Guarded(Path socket, ServerSocketChannel listener, Process guard) {
    this.socket = socket;
    this.listener = listener;
    this.guard = guard;
  }

  /** Starts a guard for the command that is the last {@code commandWords} of our own arguments. */
  static Guarded launch(String lockName, int commandWords) throws IOException {
    try {
      Path socket = Files.createTempDirectory("curia-lock").resolve("guard");
      ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
      listener.bind(UnixDomainSocketAddress.of(socket)).configureBlocking(false);
      long self = ProcessHandle.current().pid();
      ProcessBuilder guard =
          new ProcessBuilder(
              Jvm.command(List.of("setsid"), Guard.class, socket, self, commandWords));
      guard.environment().put("CURIA_LOCK_NAME", lockName);
      Guarded guarded = new Guarded(socket, listener, guard.inheritIO().start());
      Signals.handle(guarded::onSignal);
      return guarded;
    } catch (IOException e) {
      throw new IOException(
          "cannot start the guard, which needs setsid and a writable /tmp: " + e, e);
    }
  }

  private synchronized void onSignal(String signal) {
    if (running != null) {
      running.send(GuardLink.SIGNAL, signal);
    } else {
      interruptingSignal = signal;
      waiter.interrupt();
    }
  }

  /** The exit status for a signal that came before the command started. */
  synchronized int statusOfInterruption() {
    return Signals.exitStatus(interruptingSignal);
  }

  /** Returns the exit status once the command and its children are gone. */
  int runUnder(Lease lease, Duration ttl) throws IOException, InterruptedException {
    GuardLink link = start(lease, ttl);
    String[] report;
    long sentEnd = 0;
    while ((report = link.poll()) == null && !link.isClosed() && lease.isHeld()) {
      long end = endOf(lease);
      if (end > sentEnd + TICK_MILLIS) {
        sendDeadlines(link, end, ttl);
        sentEnd = end;
      }
      guard.waitFor(TICK_MILLIS, MILLISECONDS);
    }
    if (report != null && report[0].equals(GuardLink.EXITED)) {
      return Integer.parseInt(report[1]);
    }
    boolean guardDied = report == null && link.isClosed();
    new UnixSession(guard.pid(), Set.of()).kill();
    if (guardDied) {
      StoreCommand.say("the guard died, so the command was killed");
      return StoreCommand.SYSTEM_ERROR;
    }
    String reason = lease.lost().getNow("it was not renewed in time");
    StoreCommand.say("the lock was lost, so the command was killed: " + reason);
    return StoreCommand.LEASE_LOST;
  }

  private GuardLink start(Lease lease, Duration ttl) throws IOException, InterruptedException {
    SocketChannel channel;
    while ((channel = listener.accept()) == null) {
      if (guard.waitFor(1, MILLISECONDS)) {
        throw new IOException("the guard ended with status " + guard.exitValue());
      }
    }
    synchronized (this) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      GuardLink link = new GuardLink(channel);
      sendDeadlines(link, endOf(lease), ttl);
      link.send(GuardLink.START, Long.toString(lease.token()));
      running = link;
      return link;
    }
  }

  /** Reads the clock first, so that a pause between the two readings can only shorten the lease. */
  private static long endOf(Lease lease) {
    return Linux.uptimeMillis() + lease.remaining().toMillis();
  }

  private static void sendDeadlines(GuardLink link, long endMillis, Duration ttl) {
    link.send(
        GuardLink.DEADLINES,
        Long.toString(endMillis - ttl.toMillis() / 5),
        Long.toString(endMillis));
  }

  @Override
  public void close() throws IOException {
    guard.destroyForcibly();
    listener.close();
    GuardLink.removeSocket(socket);
  }
}
