package dev.curia.replication.host;

import dev.curia.base.Text;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Observer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a replica's events to the log, one line each. */
final class EventLog implements Observer {
  private static final Logger LOG = LoggerFactory.getLogger("curia");

  private final String name;
  private final Consumer<String> onDismissal;

  EventLog(String name, Consumer<String> onDismissal) {
    this.name = name;
    this.onDismissal = onDismissal;
  }

  @Override
  public void report(Event event, String text) {
    String line = Text.printable(text);
    switch (event) {
      case CHECKPOINTED, CLOSE_WITNESSED, CLOSE_AGREED, VERIFIED -> LOG.debug("{}: {}", name, line);
      case DIVERGED, REBUILDING -> LOG.error("{}: {}", name, line);
      case WARNING,
          MEMORY_FULL,
          WITNESS_LOST,
          PEER_LOST,
          TAKEOVER_WON,
          TAKEOVER_LOST,
          SNAPSHOT_ABANDONED ->
          LOG.warn("{}: {}", name, line);
      case DISMISSED -> onDismissal.accept(line);
      default -> LOG.info("{}: {}", name, line);
    }
  }
}
