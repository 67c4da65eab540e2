package dev.curia.redis.acl;

/** What a command does with a key, or what a pattern allows. */
public enum Right {
  /** It learns no more than whether the key exists, or its size. Any pattern allows that. */
  ANY,
  READ,
  WRITE,
  READ_WRITE;

  boolean covers(Right needed) {
    return needed == ANY || this == needed || this == READ_WRITE;
  }

  Right and(Right other) {
    return covers(other) ? this : other.covers(this) ? other : READ_WRITE;
  }
}
