package dev.curia.redis.events;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.key.StoredKeys;
import dev.curia.replication.machine.Key;

/** Publishes messages and keyspace notifications, and tells the listener what became of them. */
public final class Announcer {
  private static final int MESSAGE_BYTES = 112;

  private final Budget budget;
  private boolean hasPublished;
  public KeyspaceListener listener = KeyspaceListener.NONE;

  public Announcer(Budget budget) {
    this.budget = budget;
  }

  /** Publishes a keyspace notification, if the setting chooses its class. */
  public void announce(String setting, EventClass event, String name, Key key) {
    if (setting.isEmpty() || !event.isChosenBy(setting) || StoredKeys.isInternal(key)) {
      return;
    }
    budget.spend(key.length());
    byte[] keyName = StoredKeys.name(key);
    String database = "@" + StoredKeys.database(key) + "__:";
    if (setting.contains("K")) {
      String channel = "__keyspace" + database + new String(keyName, ISO_8859_1);
      publish(TopicKind.CHANNEL, channel.getBytes(ISO_8859_1), name.getBytes(ISO_8859_1));
    }
    if (setting.contains("E")) {
      publish(TopicKind.CHANNEL, ("__keyevent" + database + name).getBytes(ISO_8859_1), keyName);
    }
  }

  /** Publishes a message, and returns to how many of this replica's subscriptions. */
  public int publish(TopicKind kind, byte[] channel, byte[] message) {
    budget.spend(Cost.LOOKUP);
    budget.keep(MESSAGE_BYTES + (long) channel.length + message.length);
    hasPublished = true;
    return listener.published(kind, channel, message);
  }

  /** The request in hand was kept, or taken back. */
  public void settle(boolean kept) {
    if (hasPublished) {
      hasPublished = false;
      listener.settled(kept);
    }
  }
}
