package dev.curia.redis.client.connection;

import static java.util.Objects.requireNonNull;

import dev.curia.redis.client.shared.SharedBytes;
import dev.curia.redis.client.shared.Subscriptions;
import dev.curia.redis.client.shared.Subscriptions.Kind;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection's subscriptions, and the messages that are on their way to it. */
public final class Subscriber implements Subscriptions.Recipient {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriber.class);

  private static final int MAX_BACKLOG_BYTES = 32 << 20;
  private static final int MAX_SUBSCRIPTION_BYTES = 64 << 20;
  private static final int SUBSCRIPTION_OVERHEAD_BYTES = 320;

  private final Connection connection;
  private final Map<Kind, Set<Key>> names = new EnumMap<>(Kind.class);

  /** Messages arrive in the middle of a command, and are sent together after it. */
  private List<SharedBytes> messages = new ArrayList<>(0);

  private long messageBytes;

  private long subscriptionBytes;

  Subscriber(Connection connection) {
    this.connection = connection;
  }

  public boolean isSubscribed() {
    return subscriptionBytes > 0;
  }

  /** About the memory that the subscriptions take. */
  long size() {
    return subscriptionBytes;
  }

  public Set<Key> names(Kind kind) {
    return names.computeIfAbsent(kind, absent -> new LinkedHashSet<>());
  }

  public void subscribe(Kind kind, Key name) {
    if (names(kind).contains(name)) {
      return;
    }
    long maxBytes =
        Math.min(MAX_SUBSCRIPTION_BYTES, connection.shared.cluster.maxBufferedBytes() / 2);
    if (subscriptionBytes + bytes(name) > maxBytes) {
      throw new ErrorReply(
          "ERR this connection's subscriptions are over the limit of " + (maxBytes >> 20) + " MiB");
    }
    connection.shared.subscriptions.add(kind, name, this);
    names(kind).add(name);
    subscriptionBytes += bytes(name);
  }

  public void unsubscribe(Kind kind, Key name) {
    if (names(kind).remove(name)) {
      connection.shared.subscriptions.remove(kind, name, this);
      subscriptionBytes -= bytes(name);
    }
  }

  private static long bytes(Key name) {
    return SUBSCRIPTION_OVERHEAD_BYTES + 2L * name.length();
  }

  public void unsubscribeFromEverything() {
    names.forEach((kind, set) -> List.copyOf(set).forEach(name -> unsubscribe(kind, name)));
  }

  @Override
  public boolean resp3() {
    return connection.reply.resp3();
  }

  /** The bytes of the messages that it has yet to be sent. */
  long backlogBytes() {
    return connection.backlogBytes() + messageBytes;
  }

  @Override
  public boolean receive(SharedBytes message) {
    if (backlogBytes() > MAX_BACKLOG_BYTES) {
      return false;
    }
    requireNonNull(message.publication()).hold();
    messages.add(message);
    messageBytes += message.length();
    if (messages.size() == 1) {
      connection.shared.backlog.add(connection);
    }
    return true;
  }

  @Override
  public void drop(String why) {
    if (!connection.isClosed()) {
      LOG.warn("Dropped the subscriber {}, {}", connection.remoteAddress(), why);
      connection.close();
    }
  }

  /** Queues the messages received so far, ahead of any later reply. */
  void deliver() {
    if (!messages.isEmpty()) {
      List<SharedBytes> due = messages;
      messages = new ArrayList<>(0);
      messageBytes = 0;
      due.forEach(connection.isClosed() ? SharedBytes::release : connection::push);
    }
  }
}
