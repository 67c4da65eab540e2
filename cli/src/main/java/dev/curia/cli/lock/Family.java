package dev.curia.cli.lock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The command and all that it has started. They share their caller's session, so an orphan is known
 * by a variable that it has inherited. One that has a session of its own is a daemon, and is left.
 */
final class Family {
  private static final long POLL_MILLIS = 5;

  /** A process. With the time of its start, its id is never another's. */
  record Stat(long pid, long parent, long session, long start) {
    /** Gives null for one that has ended. */
    static @Nullable Stat of(long pid) {
      String stat = read(pid, "stat");
      // The fields of proc_pid_stat(5) that follow the name: state, parent, group, session, ...
      String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", 21);
      return stat.isEmpty() || (fields[0].equals("Z") && Integer.parseInt(fields[17]) <= 1)
          ? null
          : new Stat(
              pid,
              Long.parseLong(fields[1]),
              Long.parseLong(fields[3]),
              Long.parseLong(fields[19]));
    }

    static Stat parse(String[] words) {
      return new Stat(
          Long.parseLong(words[0]),
          Long.parseLong(words[1]),
          Long.parseLong(words[2]),
          Long.parseLong(words[3]));
    }

    List<String> words() {
      return List.of(
          Long.toString(pid), Long.toString(parent), Long.toString(session), Long.toString(start));
    }

    /** Whether it runs, under the parent that it had. */
    boolean isUnchanged() {
      Stat now = now();
      return now != null && now.parent == parent;
    }

    /** The same process as it is now, or null if it has ended. */
    @Nullable Stat now() {
      Stat now = of(pid);
      return now != null && now.start == start ? now : null;
    }
  }

  private final Stat command;
  private final Set<Long> ownSessions = new HashSet<>();

  Family(Stat command) {
    this.command = command;
  }

  /** Kills a family, given the {@link Stat#words} of its command. */
  public static void main(String[] args) throws InterruptedException {
    new Family(Stat.parse(args)).kill();
  }

  Set<Long> members() {
    List<Stat> candidates = startedSinceCommand();
    Set<Long> members = new HashSet<>();
    for (Stat process : candidates) {
      if (process.pid == command.pid ? process.start == command.start : isMarked(process)) {
        members.add(process.pid);
      }
    }
    int known;
    do {
      known = members.size() + ownSessions.size();
      for (Stat process : candidates) {
        if (members.contains(process.pid)
            || members.contains(process.parent)
            || ownSessions.contains(process.session)) {
          members.add(process.pid);
          if (process.session != command.session) {
            ownSessions.add(process.session);
          }
        }
      }
    } while (members.size() + ownSessions.size() > known);
    return members;
  }

  private boolean isMarked(Stat process) {
    return process.session == command.session
        && read(process.pid, "environ").contains("CURIA_LOCK_RUN_" + command.pid + "=");
  }

  void terminate() {
    for (long pid : members()) {
      ProcessHandle.of(pid).ifPresent(ProcessHandle::destroy);
    }
  }

  /** Returns only when no member is left. */
  void kill() throws InterruptedException {
    for (Set<Long> members = members(); !members.isEmpty(); members = members()) {
      for (long pid : members) {
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private List<Stat> startedSinceCommand() {
    List<Stat> found = new ArrayList<>();
    for (String entry : Objects.requireNonNull(new File("/proc").list())) {
      Stat process = Character.isDigit(entry.charAt(0)) ? Stat.of(Long.parseLong(entry)) : null;
      if (process != null && process.start >= command.start) {
        found.add(process);
      }
    }
    return found;
  }

  private static String read(long pid, String file) {
    try (InputStream in =
        new FileInputStream(new File(new File("/proc", Long.toString(pid)), file))) {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException endedOrNotOurs) {
      return "";
    }
  }
}
