package dev.curia.redis.client.connection;

import dev.curia.redis.command.table.CommandTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica's open connections, and the memory that they hold together. */
public final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  /** The commands that they may send. */
  public final CommandTable commands;

  public final int maxCount;
  public final Map<Long, Connection> byId = new LinkedHashMap<>();
  public long bufferedBytes;

  private final Shared shared;
  public final Inspector inspector;
  private boolean isReviewDue;

  public Connections(Shared shared, CommandTable commands) {
    this.shared = shared;
    this.commands = commands;
    maxCount = shared.options.maxConnections();
    inspector = new Inspector(shared, this);
  }

  /** Has the settings and the users acted on, once the command that changed them is over. */
  public void settingsChanged() {
    if (!isReviewDue) {
      isReviewDue = true;
      shared.scheduler.soon(this::review);
    }
  }

  /** Also comes before any input, since the change's reply may have left before the task runs. */
  void review() {
    if (isReviewDue) {
      isReviewDue = false;
      inspector.settingsChanged();
      shared.tracking.settingsChanged();
      byId.values().stream()
          .filter(one -> one.login.isRevoked())
          .toList()
          .forEach(Connection::inputEnded);
    }
  }

  /** Whether connections should read ahead no further, so that none has to be dropped. */
  boolean isShortOfMemory() {
    return bufferedBytes > shared.cluster.maxBufferedBytes() / 3;
  }

  /** Notes a change in what a connection holds, and drops the greediest ones past the limit. */
  void buffered(long moreBytes) {
    bufferedBytes += moreBytes;
    if (moreBytes > 0) {
      shed();
    }
  }

  public void shed() {
    if (!holdsTooMuch()) {
      return;
    }
    boolean isMessages = shared.subscriptions.heldBytes > bufferedBytes;
    List<Connection> greediestLast = new ArrayList<>(byId.values());
    ToLongFunction<Connection> held =
        one -> one.heldBytes() + (isMessages ? one.subscriber.backlogBytes() : 0);
    greediestLast.sort(Comparator.comparingLong(held));
    for (int i = greediestLast.size() - 1; i >= 0 && holdsTooMuch(); i--) {
      LOG.warn(
          "Dropped the client {}, which with {} KiB held the most of the {} MiB allowed for clients' buffers",
          greediestLast.get(i).remoteAddress(),
          held.applyAsLong(greediestLast.get(i)) >> 10,
          shared.cluster.maxBufferedBytes() >> 20);
      greediestLast.get(i).close();
    }
  }

  private boolean holdsTooMuch() {
    return bufferedBytes + shared.subscriptions.heldBytes > shared.cluster.maxBufferedBytes();
  }
}
