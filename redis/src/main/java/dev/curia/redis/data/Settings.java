package dev.curia.redis.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.events.EventClass;
import dev.curia.replication.machine.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What CONFIG SET and ACL SETUSER have stored. Only a unit that has every key changes it, so any
 * other may read it without declaring it, and at no charge.
 */
public final class Settings {
  @Nullable HashValue stored;
  private String notifications = "";
  private long version;

  void load(@Nullable HashValue hash) {
    stored = hash;
    notifications = text(EventClass.SETTING, "");
    version++;
  }

  /** Changes whenever the settings may have. It differs between replicas. */
  public long version() {
    return version;
  }

  public String notifications() {
    return notifications;
  }

  /** A setting's bytes, which are the same array until it changes. */
  public byte @Nullable [] bytes(String name) {
    return stored == null ? null : stored.peekValue(Key.wrap(name.getBytes(ISO_8859_1)));
  }

  public String text(String name, String fallback) {
    byte[] value = bytes(name);
    return value == null ? fallback : new String(value, ISO_8859_1);
  }

  public int size() {
    return stored == null ? 0 : stored.size();
  }

  /** The names of those that start so, without that start. */
  public List<String> names(String prefix) {
    return (stored == null ? List.<Key>of() : stored.peekNames())
        .stream()
            .map(name -> new String(name.toBytes(), ISO_8859_1))
            .filter(name -> name.startsWith(prefix))
            .map(name -> name.substring(prefix.length()))
            .toList();
  }
}
