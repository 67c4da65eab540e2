package dev.curia.redis.client.connection;

import dev.curia.redis.acl.User;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.client.push.Registrar;
import dev.curia.redis.client.push.SharedBytes;
import dev.curia.redis.client.push.Subscriptions;
import dev.curia.redis.events.TopicKind;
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
public final class Subscriber implements Subscriptions.Recipient, Registrar.Waiter {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriber.class);

  private static final int MAX_BACKLOG_BYTES = 32 << 20;
  private static final int MAX_SUBSCRIPTION_BYTES = 64 << 20;
  private static final int SUBSCRIPTION_OVERHEAD_BYTES = 320;
  private static final int MAX_NAME_BYTES = 1 << 20;

  private final Connection connection;
  private final Map<TopicKind, Set<Key>> names = new EnumMap<>(TopicKind.class);

  /** Messages arrive in the middle of a command, and are sent together after it. */
  private List<SharedBytes> messages = new ArrayList<>(0);

  private long messageBytes;

  private long subscriptionBytes;

  /** What those of the messages take that are this connection's alone. */
  private long ownBytes;

  /**
   * Nothing is sent while a change has yet to be registered, since its confirmation comes first.
   */
  private boolean isWaiting;

  Subscriber(Connection connection) {
    this.connection = connection;
  }

  public boolean isSubscribed() {
    return subscriptionBytes > 0;
  }

  /** About the memory that is held. */
  long size() {
    return subscriptionBytes + ownBytes;
  }

  public Set<Key> names(TopicKind kind) {
    return names.computeIfAbsent(kind, absent -> new LinkedHashSet<>());
  }

  public void subscribe(TopicKind kind, Key name) {
    if (names(kind).contains(name)) {
      return;
    }
    if (name.length() > MAX_NAME_BYTES) {
      throw new ErrorReply("ERR a channel to subscribe to may have 1 MiB at most");
    }
    long maxBytes =
        Math.min(MAX_SUBSCRIPTION_BYTES, connection.shared.cluster.maxBufferedBytes() / 2);
    if (subscriptionBytes + bytes(name) > maxBytes) {
      throw new ErrorReply(
          "ERR this connection's subscriptions are over the limit of " + (maxBytes >> 20) + " MiB");
    }
    await(connection.shared.subscriptions.add(kind, name, this));
    names(kind).add(name);
    subscriptionBytes += bytes(name);
  }

  public void unsubscribe(TopicKind kind, Key name) {
    if (names(kind).remove(name)) {
      await(connection.shared.subscriptions.remove(kind, name, this));
      subscriptionBytes -= bytes(name);
    }
  }

  private static long bytes(Key name) {
    return SUBSCRIPTION_OVERHEAD_BYTES + 2L * name.length();
  }

  private void await(long change) {
    if (change > 0) {
      isWaiting = true;
      connection.shared.subscriptions.registrar.await(this, change);
    }
  }

  boolean isWaiting() {
    return isWaiting;
  }

  @Override
  public void registered() {
    isWaiting = false;
    deliver();
    connection.proceed();
  }

  @Override
  public void notRegistered(String why) {
    connection.closeWithError("CLUSTERDOWN " + why);
  }

  /** Ends the subscriptions, with no confirmation and so no wait. */
  public void unsubscribeFromEverything() {
    names.forEach((kind, set) -> List.copyOf(set).forEach(name -> unsubscribe(kind, name)));
    connection.shared.subscriptions.registrar.forget(this);
    isWaiting = false;
  }

  /** Whether the user may have all of its subscriptions. */
  boolean isAllowedTo(User user) {
    return names.entrySet().stream()
        .allMatch(ofKind ->
            ofKind.getValue().stream()
                .allMatch(name ->
                    user.selectors().stream()
                        .anyMatch(one ->
                            one.allowsChannel(
                                name.toBytes(),
                                ofKind.getKey() == TopicKind.PATTERN,
                                Budget.NONE))));
  }

  /** Queues bytes among the messages, or drops a client that is too far behind. */
  void send(byte[] bytes) {
    if (!connection.isClosed() && !receive(SharedBytes.of(List.of(bytes), null))) {
      drop("which is 32 MiB behind");
    }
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
    if (message.publication() == null) {
      ownBytes += message.length() + SharedBytes.REPLY_BYTES;
    } else {
      message.publication().hold();
    }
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
    if (!messages.isEmpty() && (!isWaiting || connection.isClosed())) {
      ownBytes = 0;
      List<SharedBytes> due = messages;
      messages = new ArrayList<>(0);
      messageBytes = 0;
      due.forEach(connection.isClosed() ? SharedBytes::release : connection::push);
    }
  }
}
