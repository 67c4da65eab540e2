package dev.curia.cli.lock;

import dev.curia.base.Linux;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The process that starts the command, and kills it when the lease runs out or the holder dies. It
 * leads a session of its own, so what kills or freezes the holder's job does not reach it.
 */
final class Guard {

  /**
   * Takes the words from the holder's own arguments, as Java mangles those its locale cannot read.
   */
  private static final String EXEC_COMMAND =
      "mapfile -d '' -t words < \"/proc/$1/cmdline\" && exec -- \"${words[@]: -$2}\"";

  /** Runs its arguments when the guard dies, in case one command has killed both JVMs. */
  private static final String LAST_RESORT =
      "trap '' HUP INT QUIT TERM USR1; read _; \"$@\"; kill -KILL 0";

  /** Timers stop while the host is suspended and the lease does not, so never sleep for long. */
  private static final long MAX_SLEEP_MILLIS = 50;

  private static final long LEFTOVER_POLL_MILLIS = 10;
  private static final long LEFTOVER_TERM_MILLIS = 200;
  private static final long LEFTOVER_KILL_MILLIS = 700;

  private final GuardLink holder;
  private final Selector selector;
  private final UnixSession session;
  private final ProcessBuilder launcher;
  private @Nullable Process command;
  private long termAtMillis;
  private long killAtMillis;

  private Guard(GuardLink holder, Selector selector, UnixSession session, ProcessBuilder launcher) {
    this.holder = holder;
    this.selector = selector;
    this.session = session;
    this.launcher = launcher;
  }

  /** Takes the socket's path, the holder's process id and the number of words in the command. */
  public static void main(String[] args) throws IOException, InterruptedException {
    // The command shares our process group, and may signal all of it.
    Signals.handle(ignored -> {});
    SocketChannel channel;
    try {
      channel = SocketChannel.open(UnixDomainSocketAddress.of(args[0]));
    } catch (IOException holderIsGone) {
      return;
    } finally {
      GuardLink.removeSocket(Path.of(args[0]));
    }
    GuardLink holder = new GuardLink(channel);
    Selector selector = Selector.open();
    channel.register(selector, SelectionKey.OP_READ);
    long self = ProcessHandle.current().pid();
    Process lastResort =
        quiet(Jvm.command(List.of("sh", "-c", LAST_RESORT, "sh"), UnixSession.class, self)).start();
    ProcessBuilder launcher =
        new ProcessBuilder("bash", "--norc", "-c", EXEC_COMMAND, "curia", args[1], args[2])
            .inheritIO();
    new Guard(holder, selector, new UnixSession(self, Set.of(self, lastResort.pid())), launcher)
        .run();
    lastResort.destroyForcibly();
    Runtime.getRuntime().halt(0);
  }

  private static ProcessBuilder quiet(List<String> words) {
    return new ProcessBuilder(words)
        .redirectOutput(Redirect.DISCARD)
        .redirectError(Redirect.DISCARD);
  }

  private void run() throws IOException, InterruptedException {
    while (command == null) {
      if (!listen(MAX_SLEEP_MILLIS)) {
        return;
      }
    }
    Process started = command;
    var _ = started.onExit().thenRun(selector::wakeup);
    while (started.isAlive() && isLeased(termAtMillis)) {
      listen(Math.min(MAX_SLEEP_MILLIS, termAtMillis - Linux.uptimeMillis()));
    }
    if (started.isAlive() || !isLeased(killAtMillis)) {
      endSession(0, killAtMillis - Linux.uptimeMillis());
      holder.send(GuardLink.EXPIRED);
    } else {
      endSession(LEFTOVER_TERM_MILLIS, LEFTOVER_KILL_MILLIS);
      holder.send(GuardLink.EXITED, Integer.toString(started.exitValue()));
    }
  }

  /** Sends TERM and then KILL to whatever is left after these times, or sooner if it must. */
  private void endSession(long termAfterMillis, long killAfterMillis)
      throws IOException, InterruptedException {
    long start = Linux.uptimeMillis();
    boolean warned = false;
    while (!session.members().isEmpty()) {
      long elapsed = Linux.uptimeMillis() - start;
      if (elapsed >= killAfterMillis || !isLeased(killAtMillis)) {
        session.kill();
      } else if (elapsed >= termAfterMillis && !warned) {
        warned = true;
        session.terminate();
      } else {
        listen(LEFTOVER_POLL_MILLIS);
      }
    }
  }

  private boolean isLeased(long untilMillis) {
    return !holder.isClosed() && Linux.uptimeMillis() < untilMillis;
  }

  /** Obeys every message that arrives within this time, and returns whether the holder lives. */
  private boolean listen(long millis) throws IOException {
    selector.select(Math.max(1, millis));
    selector.selectedKeys().clear();
    for (String[] message = holder.poll(); message != null; message = holder.poll()) {
      switch (message[0]) {
        case GuardLink.DEADLINES -> {
          termAtMillis = Long.parseLong(message[1]);
          killAtMillis = Long.parseLong(message[2]);
        }
        case GuardLink.START -> start(message[1]);
        case GuardLink.SIGNAL -> forward(message[1]);
        default -> throw new IllegalStateException(message[0]);
      }
    }
    return !holder.isClosed();
  }

  private void start(String token) throws IOException {
    if (!isLeased(termAtMillis)) {
      holder.send(GuardLink.EXPIRED);
      Runtime.getRuntime().halt(0);
    }
    launcher.environment().put("CURIA_LOCK_TOKEN", token);
    command = launcher.start();
  }

  /** A terminal would signal the whole job; USR1 would kill children that do not expect it. */
  private void forward(String signal) throws IOException {
    List<String> kill = new ArrayList<>(List.of("sh", "-c", "kill -s \"$@\"", "sh", signal));
    boolean commandOnly = signal.equals("USR1");
    for (long pid : session.members()) {
      if (!commandOnly || (command != null && pid == command.pid())) {
        kill.add(Long.toString(pid));
      }
    }
    quiet(kill).start();
  }
}
