package dev.curia.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.cli.client.Endpoint;
import dev.curia.cli.client.Session;
import dev.curia.cli.terminal.Progress;
import dev.curia.redis.migration.RdbWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running Redis or Valkey, whose data is fetched as an RDB file. */
final class RedisSource {
  /** A server that is preparing its snapshot sends a line end every second. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final int PIECE_BYTES = 1 << 20;
  private static final Pattern DATABASE = Pattern.compile("(?m)^db(\\d+):");

  private RedisSource() {}

  /**
   * Takes a snapshot as a replica would. Where that is forbidden, as on hosted services, it copies
   * key by key.
   */
  static void download(Endpoint source, Path file) throws IOException {
    try (Session session = source.connect(PATIENCE)) {
      String info = new String(ask(session, "INFO").getFirst(), UTF_8);
      if (info.contains("cluster_enabled:1")) {
        System.err.println(
            "The source is one node of a Redis Cluster. Import each of its masters, with --replace.");
      }
      try (OutputStream out = Progress.of("Fetching", Files.newOutputStream(file))) {
        try {
          copySnapshot(session, out);
        } catch (Session.Refusal refused) {
          System.err.println(
              "The source refuses SYNC, so its keys are copied one by one. Writes that it takes meanwhile may be missed.");
          copyKeys(session, info, out);
        }
      }
    } catch (IOException e) {
      throw new IOException("cannot read the source: " + e.getMessage(), e);
    }
  }

  private static List<byte[]> ask(Session session, String... words) throws IOException {
    session.send(Session.encode(words));
    return session.reply();
  }

  private static void copySnapshot(Session session, OutputStream out) throws IOException {
    ask(session, "REPLCONF", "capa", "eof");
    // The first spares the server a buffer of later writes. Without the second, Valkey cannot send
    // fields' deadlines.
    for (List<String> option : List.of(List.of("rdb-only", "1"), List.of("version", "9.0.0"))) {
      try {
        ask(session, "REPLCONF", option.getFirst(), option.getLast());
      } catch (Session.Refusal unknownThere) {
        // The server then has no need of it.
      }
    }
    session.send(Session.encode("SYNC"));
    String head = session.firstLine();
    while (head.isEmpty()) {
      head = session.firstLine();
    }
    if (!head.matches("\\$(EOF:.+|\\d{1,18})")) {
      throw new IOException("it does not answer SYNC with a snapshot");
    }
    // A server that writes no file of its own gives a mark that the snapshot ends with, and no
    // length.
    boolean hasMark = head.startsWith("$EOF:");
    byte[] mark = hasMark ? head.substring("$EOF:".length()).getBytes(UTF_8) : new byte[0];
    byte[] buffer = new byte[PIECE_BYTES];
    int held = 0;
    for (long left = hasMark ? Long.MAX_VALUE : Long.parseLong(head.substring(1)); left > 0; ) {
      int count = session.input().read(buffer, held, (int) Math.min(left, buffer.length - held));
      if (count < 0) {
        throw new IOException("it closed the connection before the snapshot was whole");
      }
      int sure = Math.max(0, held + count - mark.length);
      out.write(buffer, 0, sure);
      held += count - sure;
      System.arraycopy(buffer, sure, buffer, 0, held);
      left = hasMark && Arrays.equals(buffer, 0, held, mark, 0, mark.length) ? 0 : left - count;
    }
  }

  private static void copyKeys(Session session, String info, OutputStream out) throws IOException {
    RdbWriter file = new RdbWriter(out);
    for (Matcher database = DATABASE.matcher(info); database.find(); ) {
      ask(session, "SELECT", database.group(1));
      String cursor = "0";
      do {
        List<byte[]> page = ask(session, "SCAN", cursor, "COUNT", "500");
        cursor = new String(page.getFirst(), UTF_8);
        copyPage(session, Integer.parseInt(database.group(1)), page.subList(1, page.size()), file);
      } while (!cursor.equals("0"));
    }
    file.finish();
  }

  private static void copyPage(Session session, int database, List<byte[]> names, RdbWriter file)
      throws IOException {
    ByteArrayOutputStream requests = new ByteArrayOutputStream();
    for (byte[] name : names) {
      requests.writeBytes(Session.encode(List.of("PTTL".getBytes(UTF_8), name)));
      requests.writeBytes(Session.encode(List.of("DUMP".getBytes(UTF_8), name)));
    }
    session.send(requests.toByteArray());
    for (byte[] name : names) {
      long lifeMillis = Long.parseLong(new String(session.reply().getFirst(), UTF_8));
      long deadlineMillis =
          lifeMillis == -1 ? Long.MAX_VALUE : System.currentTimeMillis() + lifeMillis;
      for (byte[] payload : session.reply()) {
        file.add(database, name, deadlineMillis, payload);
      }
    }
  }
}
