package dev.curia.redis.client;

import dev.curia.redis.client.Subscriptions.Kind;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.replication.machine.Key;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection's subscriptions, and the messages that are on their way to it. */
final class Subscriber {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriber.class);

  private static final int MAX_BACKLOG_BYTES = 32 << 20;
  private static final int MAX_SUBSCRIPTION_BYTES = 64 << 20;
  private static final int SUBSCRIPTION_OVERHEAD_BYTES = 320;
  private static final int KEPT_BYTES = 16 << 10;

  private final Connection connection;
  private final Map<Kind, Set<Key>> names = new EnumMap<>(Kind.class);

  /** Messages arrive in the middle of a command, and are sent together after it. */
  private final Reply messages = new Reply();

  private long subscriptionBytes;
  private boolean deliveryScheduled;
  private boolean dropped;

  Subscriber(Connection connection) {
    this.connection = connection;
  }

  boolean isSubscribed() {
    return subscriptionBytes > 0;
  }

  /** About the memory that the subscriptions take. */
  long size() {
    return subscriptionBytes;
  }

  Set<Key> names(Kind kind) {
    return names.computeIfAbsent(kind, absent -> new LinkedHashSet<>());
  }

  void subscribe(Kind kind, Key name) {
    if (names(kind).contains(name)) {
      return;
    }
    if (subscriptionBytes + bytes(name) > MAX_SUBSCRIPTION_BYTES) {
      throw new ErrorReply("ERR this connection's subscriptions are over the limit of 64 MiB");
    }
    connection.clients.subscriptions.add(kind, name, this);
    names(kind).add(name);
    subscriptionBytes += bytes(name);
  }

  void unsubscribe(Kind kind, Key name) {
    if (names(kind).remove(name)) {
      connection.clients.subscriptions.remove(kind, name, this);
      subscriptionBytes -= bytes(name);
    }
  }

  private static long bytes(Key name) {
    return SUBSCRIPTION_OVERHEAD_BYTES + 2L * name.length();
  }

  void unsubscribeFromEverything() {
    names.forEach((kind, set) -> List.copyOf(set).forEach(name -> unsubscribe(kind, name)));
  }

  void receive(Kind kind, byte[] topic, byte[] channel, byte[] message) {
    if (!dropped && connection.backlogBytes() + messages.out().size() > MAX_BACKLOG_BYTES) {
      LOG.warn("Dropped the subscriber {}, which is 32 MiB behind", connection.remoteAddress());
      dropped = true;
    }
    if (!dropped) {
      messages.resp3(connection.reply.resp3());
      messages.push(kind == Kind.PATTERN ? 4 : 3);
      messages.bulk(kind.prefix + "message");
      if (kind == Kind.PATTERN) {
        messages.bulk(topic);
      }
      messages.bulk(channel);
      messages.bulk(message);
    }
    scheduleDelivery();
  }

  void dropIfSubscribed() {
    if (isSubscribed()) {
      dropped = true;
      scheduleDelivery();
    }
  }

  private void scheduleDelivery() {
    if (!deliveryScheduled) {
      deliveryScheduled = true;
      connection.clients.scheduler.soon(this::deliverNow);
    }
  }

  private void deliverNow() {
    deliveryScheduled = false;
    if (dropped) {
      connection.close();
    } else if (!connection.awaitsReply()) {
      deliver();
      connection.flush();
    }
  }

  /** Queues the messages received so far, ahead of any later reply. */
  void deliver() {
    if (messages.out().size() > 0 && !connection.isClosed()) {
      connection.push(messages);
      messages.reset(KEPT_BYTES);
    }
  }
}
