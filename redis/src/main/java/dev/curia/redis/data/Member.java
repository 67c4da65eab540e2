package dev.curia.redis.data;

import dev.curia.replication.machine.Key;

/**
 * A named element of a set, a hash or a sorted set. Its name, value and score never change, since a
 * checkpoint in progress may still be reading them.
 */
public sealed class Member permits HashValue.Field, ScoredMember {
  private final byte[] name;
  private final Key key;

  /** Its place in its table's order. */
  int index;

  Member(byte[] name) {
    this.name = name;
    this.key = Key.wrap(name);
  }

  /** One to take the other's place. */
  Member(Member other) {
    this.name = other.name;
    this.key = other.key;
    this.index = other.index;
  }

  /** The name, which must not be changed. */
  public final byte[] name() {
    return name;
  }

  /** The name, to look it up with. */
  public final Key key() {
    return key;
  }
}
