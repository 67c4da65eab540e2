package dev.curia.verification.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;

/**
 * The bytes that only the page cache holds. Linux marks pages clean when their sync fails, so a
 * later sync succeeds without them unless they were written again.
 */
final class LostWrites {
  private final Server server;
  private final Path trace;

  LostWrites(Server server, Path trace) {
    this.server = server;
    this.trace = trace;
  }

  /** How many bytes are lost as of now. */
  int bytes() throws IOException {
    return byInode().values().stream().mapToInt(BitSet::cardinality).sum();
  }

  /** Drops the page cache of a stopped replica: what is still lost reads as zeros. */
  void remount() throws IOException {
    Map<Long, BitSet> lostByInode = byInode();
    for (Path file : server.files()) {
      BitSet lost = lostByInode.get((Long) Files.getAttribute(file, "unix:ino"));
      if (lost != null && Files.isRegularFile(file)) {
        byte[] content = Files.readAllBytes(file);
        lost.stream().filter(at -> at < content.length).forEach(at -> content[at] = 0);
        Files.write(file, content);
      }
    }
    Files.delete(trace);
  }

  private Map<Long, BitSet> byInode() throws IOException {
    Map<Long, BitSet> dirtyByInode = new HashMap<>();
    Map<Long, BitSet> lostByInode = new HashMap<>();
    try (var words = new Scanner(Files.readString(trace))) {
      while (words.hasNext()) {
        String event = words.next();
        long inode = words.nextLong();
        int offset = words.nextInt();
        int length = words.nextInt();
        BitSet dirty = dirtyByInode.computeIfAbsent(inode, first -> new BitSet());
        BitSet lost = lostByInode.computeIfAbsent(inode, first -> new BitSet());
        switch (event) {
          case "wrote" -> dirty.set(offset, offset + length);
          case "synced" -> {
            lost.andNot(dirty);
            dirty.clear();
          }
          case "failed" -> {
            lost.or(dirty);
            dirty.clear();
          }
          default -> throw new IOException(trace + " has an unknown event: " + event);
        }
      }
    }
    return lostByInode;
  }
}
