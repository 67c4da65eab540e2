package dev.curia.cli.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.cli.terminal.Progress;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a copy of the data comes from: a file, a pipe, or - for standard input. */
record Origin(Path path) {
  private static final int HEAD_BYTES = 20;

  /** What people take for one another, by their first bytes. */
  enum Format {
    RDB("(REDIS|VALKEY)\\d.*", "an RDB file; load it with 'curia import'"),
    BACKUP("CURIACKP.*", "a backup of Curia; load it with 'curia restore'"),
    ETCD(
        ".{16}\u00ED\u00DA\u000C\u00ED",
        "a snapshot of etcd; run etcd on it, and give its address to 'curia import'"),
    COMPRESSED(
        "(\u001F\u008B|\\(\u00B5/\u00FD|\u00FD7zXZ|BZh).*",
        "compressed; unpack it into a pipe, and give - as the file"),
    EMPTY("", "empty");

    private final String head;
    private final String description;

    Format(String head, String description) {
      this.head = head;
      this.description = description;
    }
  }

  static boolean isDash(Path path) {
    return path.toString().equals("-");
  }

  /** Whether it can be read more than once. */
  boolean isFile() {
    return !isDash(path) && Files.isRegularFile(path);
  }

  /** Refuses what is plainly in another format. */
  InputStream open(Format wanted, String task) throws IOException {
    if (Files.isDirectory(path)) {
      throw new IOException(path + " is a directory, not a file");
    }
    var in =
        new PushbackInputStream(isDash(path) ? System.in : Files.newInputStream(path), HEAD_BYTES);
    byte[] head = in.readNBytes(HEAD_BYTES);
    for (Format format : Format.values()) {
      if (format != wanted && new String(head, ISO_8859_1).matches("(?s)" + format.head)) {
        in.close();
        throw new IOException(this + " is " + format.description);
      }
    }
    in.unread(head);
    return Progress.of(task, in, isFile() ? Files.size(path) : -1);
  }

  @Override
  public String toString() {
    return isDash(path) ? "standard input" : path.toString();
  }
}
