package dev.curia.redis.events;

import dev.curia.replication.machine.MalformedException;

/** What can be subscribed to. */
public enum TopicKind {
  CHANNEL('c', ""),
  PATTERN('p', "p"),
  SHARD('s', "s"),

  /** No subscription, but a fact that a replica tells the others for as long as it lives. */
  NOTE('n', "");

  /** Its name where it is stored. */
  public final char letter;

  /** What the names of its commands and messages start with. */
  public final String prefix;

  TopicKind(char letter, String prefix) {
    this.letter = letter;
    this.prefix = prefix;
  }

  /** The kind with this letter. */
  public static TopicKind of(int letter) {
    for (TopicKind kind : values()) {
      if (kind.letter == letter) {
        return kind;
      }
    }
    throw new MalformedException("a topic is of the unknown kind " + letter);
  }
}
