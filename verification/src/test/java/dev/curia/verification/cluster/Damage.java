package dev.curia.verification.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/** What a disk can do to the synced files of a stopped replica. */
enum Damage {
  CUT_END,
  ZEROED_END,
  GARBLED_END,
  LAST_FILE_EMPTIED,
  LAST_FILE_DELETED,
  ROT_FURTHER_IN,
  ROTTEN_CHECKPOINT,
  ROTTEN_META;

  boolean isInTheLog() {
    return this != ROTTEN_CHECKPOINT && this != ROTTEN_META;
  }

  /** Returns the file that it damaged. */
  Path inflictOn(Server server) throws IOException {
    Path file =
        switch (this) {
          case ROTTEN_CHECKPOINT -> server.data().resolve("checkpoint");
          case ROTTEN_META -> server.data().resolve("meta");
          default -> lastLogFile(server);
        };
    if (this == LAST_FILE_DELETED) {
      Files.delete(file);
      return file;
    }
    return Files.write(file, spoil(Files.readAllBytes(file)));
  }

  private byte[] spoil(byte[] bytes) {
    int end = endOfData(bytes);
    int lastQuarter = dataFrom(bytes, end / 4 * 3);
    return switch (this) {
      case CUT_END -> Arrays.copyOf(bytes, lastQuarter);
      case ZEROED_END -> Arrays.copyOf(Arrays.copyOf(bytes, lastQuarter), bytes.length);
      case GARBLED_END -> invert(bytes, lastQuarter, end);
      case LAST_FILE_EMPTIED, LAST_FILE_DELETED -> new byte[0];
      case ROT_FURTHER_IN, ROTTEN_CHECKPOINT, ROTTEN_META -> {
        int middle = dataFrom(bytes, end / 2);
        yield invert(bytes, middle, middle + 1);
      }
    };
  }

  private static Path lastLogFile(Server server) throws IOException {
    Path last = null;
    for (Path file : server.files()) {
      boolean isLog = server.data().relativize(file).toString().startsWith("log-");
      if (isLog && endOfData(Files.readAllBytes(file)) > 0) {
        last = file;
      }
    }
    return Objects.requireNonNull(last, "no log file holds data");
  }

  /** A log file is filled with zeros ahead of its data. */
  private static int endOfData(byte[] bytes) {
    int end = bytes.length;
    while (end > 0 && bytes[end - 1] == 0) {
      end--;
    }
    return end;
  }

  /** Skips the padding between groups, whose loss would harm nothing. */
  private static int dataFrom(byte[] bytes, int offset) {
    return IntStream.range(offset, bytes.length).filter(at -> bytes[at] != 0).min().orElseThrow();
  }

  private static byte[] invert(byte[] bytes, int from, int to) {
    IntStream.range(from, to).forEach(at -> bytes[at] = (byte) ~bytes[at]);
    return bytes;
  }
}
