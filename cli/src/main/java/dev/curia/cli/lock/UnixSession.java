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

/**
 * The processes of one Unix session, with their descendants in other sessions. A process group
 * would be too narrow, since {@code timeout} and shells with job control make groups of their own.
 */
final class UnixSession {
  private static final long POLL_MILLIS = 5;

  private record Stat(long pid, long parent, long session) {}

  private final Set<Long> sessions = new HashSet<>();
  private final Set<Long> spared;

  UnixSession(long leader, Set<Long> spared) {
    this.sessions.add(leader);
    this.spared = spared;
  }

  /** Kills the rest of the session that this process is in, given its leader's id. */
  public static void main(String[] args) throws InterruptedException {
    new UnixSession(Long.parseLong(args[0]), Set.of(ProcessHandle.current().pid())).kill();
  }

  List<Long> members() {
    List<Stat> others = living();
    Set<Long> members = new HashSet<>();
    int known;
    do {
      known = members.size();
      for (Stat process : others) {
        if (sessions.contains(process.session) || members.contains(process.parent)) {
          members.add(process.pid);
          sessions.add(process.session);
        }
      }
    } while (members.size() > known);
    members.removeAll(spared);
    return new ArrayList<>(members);
  }

  void terminate() {
    for (long pid : members()) {
      ProcessHandle.of(pid).ifPresent(ProcessHandle::destroy);
    }
  }

  /** Returns only when no member is left. */
  void kill() throws InterruptedException {
    for (List<Long> members = members(); !members.isEmpty(); members = members()) {
      for (long pid : members) {
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private static List<Stat> living() {
    List<Stat> living = new ArrayList<>();
    for (String entry : Objects.requireNonNull(new File("/proc").list())) {
      if (!Character.isDigit(entry.charAt(0))) {
        continue;
      }
      try (InputStream in = new FileInputStream(new File(new File("/proc", entry), "stat"))) {
        String stat = new String(in.readNBytes(1024), ISO_8859_1);
        // The fields of proc_pid_stat(5) that follow the name: state, parent, group, session, ...
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 19);
        boolean zombie = fields[0].equals("Z") && Integer.parseInt(fields[17]) <= 1;
        if (!zombie) {
          living.add(
              new Stat(
                  Long.parseLong(entry), Long.parseLong(fields[1]), Long.parseLong(fields[3])));
        }
      } catch (IOException expected) {
        // It has just ended.
      }
    }
    return living;
  }
}
