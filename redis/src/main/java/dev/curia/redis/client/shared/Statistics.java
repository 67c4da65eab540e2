package dev.curia.redis.client.shared;

import java.util.Map;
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
  public final Map<String, Long> errorsByCode = new TreeMap<>();

  public void countError(String text) {
    errors++;
    var code = CODE.matcher(text);
    if (code.lookingAt()
        && (errorsByCode.size() < MAX_CODES || errorsByCode.containsKey(code.group()))) {
      errorsByCode.merge(code.group(), 1L, Long::sum);
    }
  }
}
