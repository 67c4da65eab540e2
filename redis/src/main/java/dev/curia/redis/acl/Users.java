package dev.curia.redis.acl;

import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Settings;
import dev.curia.redis.resp.ErrorReply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The users in one replica's settings. It keeps the latest that it has read, which changes no
 * result.
 */
public final class Users {
  public static final int MAX_USERS = 4096;

  private static final String PREFIX = "user:";
  private static final int MAX_CACHED_BYTES = 256 << 10;

  private final Keyspace keyspace;
  private final User initial = User.initial();
  private final Map<String, User> cache = new HashMap<>();
  private long cachedBytes;
  private long cachedVersion;

  public Users(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  public @Nullable User find(String name) {
    Settings settings = keyspace.settings();
    if (cachedVersion != settings.version() || cachedBytes > MAX_CACHED_BYTES) {
      cachedVersion = settings.version();
      cachedBytes = 0;
      cache.clear();
    }
    User user = cache.get(name);
    if (user == null) {
      byte[] stored = settings.bytes(PREFIX + name);
      user =
          stored != null
              ? User.decode(name, stored, false)
              : name.equals(User.DEFAULT) ? initial : null;
      if (user != null) {
        cache.put(name, user);
        cachedBytes += stored == null ? 0 : stored.length;
      }
    }
    return user;
  }

  /** The user that logged in under this name and id, unless it has been deleted. */
  public @Nullable User find(String name, long id) {
    User user = find(name);
    return user != null && user.id() == id ? user : null;
  }

  /**
   * A quick test, for the usual case, that no rule applies to the user of this id. A negative id
   * has none.
   */
  public boolean admitsAll(long id) {
    return id < 0 || (id == 0 && keyspace.settings().size() == 0);
  }

  /** In order. */
  public List<String> names() {
    return Stream.concat(Stream.of(User.DEFAULT), keyspace.settings().names(PREFIX).stream())
        .distinct()
        .sorted()
        .toList();
  }

  /** The bytes of a user's stored form, by which work on it is charged. */
  public int storedBytes(String name) {
    byte[] stored = keyspace.settings().bytes(PREFIX + name);
    return stored == null ? 0 : stored.length;
  }

  public void store(User user) {
    if (storedBytes(user.name()) == 0 && keyspace.settings().size() >= MAX_USERS) {
      throw new ErrorReply("ERR there may be " + MAX_USERS + " users at most");
    }
    keyspace.changeSetting(PREFIX + user.name(), user.encode());
  }

  /** Returns whether there was such a user. */
  public boolean delete(String name) {
    boolean exists = storedBytes(name) > 0;
    if (exists) {
      keyspace.changeSetting(PREFIX + name, null);
    }
    return exists;
  }
}
