package dev.curia.redis.acl;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The groups of commands that a rule can name. */
public enum Category {
  KEYSPACE,
  READ,
  WRITE,
  SET,
  SORTEDSET,
  LIST,
  HASH,
  STRING,
  BITMAP,
  HYPERLOGLOG,
  GEO,
  STREAM,
  PUBSUB,
  ADMIN,
  FAST,
  SLOW,
  BLOCKING,
  DANGEROUS,
  CONNECTION,
  TRANSACTION,
  SCRIPTING;

  /** The category of this name in lower case, if there is one. */
  public static @Nullable Category named(String word) {
    return Arrays.stream(values()).filter(one -> one.word().equals(word)).findAny().orElse(null);
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
