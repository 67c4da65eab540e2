package dev.curia.redis.command;

import dev.curia.redis.data.Settings;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The settings that have an effect, apart from the choice of notifications. All come with version
 * 2.
 */
public enum Setting {
  SLOW_MICROS("slowlog-log-slower-than", "10000", "-1|\\d{1,18}"),
  SLOW_LOG_LENGTH("slowlog-max-len", "128", "\\d{1,4}|10000"),
  ACL_LOG_LENGTH("acllog-max-len", "128", "\\d{1,4}|10000"),
  CHANNELS_OF_NEW_USERS("acl-pubsub-default", "resetchannels", "allchannels|resetchannels"),
  TRACKED_KEYS("tracking-table-max-keys", "1000000", "\\d{1,18}"),

  /** An approximate trim removes a multiple of this. */
  STREAM_NODE_ENTRIES("stream-node-max-entries", "100", "\\d{1,9}");

  public final String word;
  private final String initial;
  private final String form;

  Setting(String word, String initial, String form) {
    this.word = word;
    this.initial = initial;
    this.form = form;
  }

  public static @Nullable Setting named(String word) {
    return Arrays.stream(values()).filter(one -> one.word.equals(word)).findAny().orElse(null);
  }

  public boolean accepts(String value) {
    return value.matches(form);
  }

  public String text(Settings settings) {
    return settings.text(word, initial);
  }

  public long number(Settings settings) {
    return Long.parseLong(text(settings));
  }
}
