package dev.curia.redis.client.report;

import dev.curia.redis.command.Command;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What one replica's clients did since it started, or since CONFIG RESETSTAT. */
public final class Statistics {
  /** Scripts can make up codes, which must neither fill the memory nor garble INFO. */
  private static final int MAX_CODES = 128;

  private static final Pattern CODE = Pattern.compile("^\\w{1,32}(?= |$)");

  public long connections;
  public long requests;
  public long errors;
  public long rejectedConnections;
  public long inputBytes;
  public long outputBytes;
  public long hits;
  public long misses;
  public long requestsPerSecond;
  private long requestsAtLastSecond;
  private final IdentityHashMap<Command, Counts> byCommand = new IdentityHashMap<>();
  public final Map<String, Long> errorsByCode = new TreeMap<>();

  public void countError(String text) {
    errors++;
    var code = CODE.matcher(text);
    if (code.lookingAt()
        && (errorsByCode.size() < MAX_CODES || errorsByCode.containsKey(code.group()))) {
      errorsByCode.merge(code.group(), 1L, Long::sum);
    }
  }

  /** What one command has taken. A call that was rejected did not run. */
  public static final class Counts {
    public long calls;
    public long nanos;
    public long rejected;
    public long failed;
  }

  public Counts of(Command command) {
    return byCommand.computeIfAbsent(command, _ -> new Counts());
  }

  /** The commands that have been used, by name. */
  public SortedMap<String, Counts> byName() {
    SortedMap<String, Counts> named = new TreeMap<>();
    byCommand.forEach((command, counts) ->
        named.merge(
            command.name(), counts, (one, other) -> one.calls >= other.calls ? one : other));
    named.values().removeIf(counts -> counts.calls + counts.rejected == 0);
    return named;
  }

  public void secondPassed() {
    requestsPerSecond = requests - requestsAtLastSecond;
    requestsAtLastSecond = requests;
  }
}
