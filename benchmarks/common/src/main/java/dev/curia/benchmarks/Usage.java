package dev.curia.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Processor time so far, in hundredths of a second.
 *
 * @param stolen what the machine's host gave to others
 */
record Usage(long servers, long client, long idle, long stolen) {
  private static final List<String> SERVERS = List.of(System.getProperty("pids").split(",", -1));
  private static final int PAGES_PER_MIB = 256;

  static Usage now() throws IOException {
    long servers = 0;
    for (String pid : SERVERS) {
      servers += ticksOf(pid);
    }
    String[] machine = Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +", -1);
    long idle = Long.parseLong(machine[4]) + Long.parseLong(machine[5]);
    return new Usage(servers, ticksOf("self"), idle, Long.parseLong(machine[8]));
  }

  private static long ticksOf(String pid) throws IOException {
    String line = Files.readString(Path.of("/proc", pid, "stat"));
    String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
    return Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
  }

  /** The resident memory of the largest replica. */
  static long residentMib() throws IOException {
    long pages = 0;
    for (String pid : SERVERS) {
      String line = Files.readString(Path.of("/proc", pid, "statm"));
      pages = Math.max(pages, Long.parseLong(line.split(" ", -1)[1]));
    }
    return pages / PAGES_PER_MIB;
  }
}
