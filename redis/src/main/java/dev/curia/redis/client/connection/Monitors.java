package dev.curia.redis.client.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.acl.Category;
import dev.curia.redis.client.report.SlowLog;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.Request;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The connections that have sent MONITOR. They see this replica's clients' commands, and all
 * others' that it runs.
 */
public final class Monitors {
  private static final String ELSEWHERE = "0.0.0.0:0";
  private static final int MAX_WORDS = 256;
  private static final int MAX_WORD_BYTES = 4096;

  /** A request that has more lines is shown at once, even if it is then taken back. */
  private static final int MAX_HELD_BYTES = 1 << 20;

  private final Shared shared;
  private final Set<Connection> watchers = new LinkedHashSet<>();
  private final StringBuilder held = new StringBuilder();

  /** The start of each line of the transaction in hand. */
  private @Nullable String transactionHead;

  Monitors(Shared shared) {
    this.shared = shared;
  }

  boolean isEmpty() {
    return watchers.isEmpty();
  }

  public boolean has(Connection connection) {
    return watchers.contains(connection);
  }

  public void add(Connection connection) {
    watchers.add(connection);
  }

  public void remove(Connection connection) {
    watchers.remove(connection);
  }

  void note(Command command, Call call, @Nullable Connection from) {
    String source =
        call.origin == Call.Origin.SCRIPT ? "lua" : from == null ? ELSEWHERE : from.remoteAddress();
    String head = head(call.db.nowMicros(), call.execution.database, source);
    if (call.origin == Call.Origin.TRANSACTION && transactionHead == null) {
      transactionHead = head;
      hold(head, List.of("MULTI"));
    }
    hold(head, command, call.args);
    if (held.length() > MAX_HELD_BYTES) {
      send();
    }
  }

  /**
   * MULTI and EXEC are shown where their commands run. A monitor's own RESET must be the last that
   * it hears.
   */
  void noteLocal(Command command, Request request, Connection from) {
    if (!isEmpty()
        && !has(from)
        && !command.name().equals("multi")
        && !command.name().equals("exec")) {
      hold(head(shared.nowMicros(), from.database, from.remoteAddress()), command, request);
      send();
    }
  }

  private static String head(long micros, int database, String source) {
    String fraction = String.valueOf(1_000_000 + micros % 1_000_000).substring(1);
    return "+" + micros / 1_000_000 + "." + fraction + " [" + database + " " + source + "]";
  }

  private void hold(String head, Command command, Request request) {
    if (!command.categories().contains(Category.ADMIN)) {
      hold(head, SlowLog.words(command, request, MAX_WORDS, MAX_WORD_BYTES));
    }
  }

  private void hold(String head, List<String> words) {
    held.append(head);
    for (String word : words) {
      held.append(" \"");
      word.chars().forEach(this::holdEscaped);
      held.append('"');
    }
    held.append("\r\n");
  }

  private void holdEscaped(int letter) {
    int named = "\\\"\n\r\t\u0007\b".indexOf(letter);
    if (named >= 0) {
      held.append('\\').append("\\\"nrtab".charAt(named));
    } else if (letter < ' ' || letter > '~') {
      held.append("\\x").append(HexFormat.of().toHexDigits((byte) letter));
    } else {
      held.append((char) letter);
    }
  }

  void settle(boolean isFinal) {
    if (transactionHead != null) {
      hold(transactionHead, List.of("EXEC"));
      transactionHead = null;
    }
    if (!isFinal) {
      held.setLength(0);
    }
    send();
  }

  private void send() {
    if (!held.isEmpty()) {
      byte[] lines = held.toString().getBytes(ISO_8859_1);
      held.setLength(0);
      List.copyOf(watchers).forEach(watcher -> watcher.subscriber.send(lines));
    }
  }
}
