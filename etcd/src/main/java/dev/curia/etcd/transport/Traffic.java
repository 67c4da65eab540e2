package dev.curia.etcd.transport;

import dev.curia.etcd.api.Code;
import dev.curia.server.admin.Timings;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the clients' connections and calls, and keeps the memory that they hold within a limit.
 * The loops of all sockets share it.
 */
final class Traffic {
  private static final Logger LOG = LoggerFactory.getLogger("curia");

  private final long maxBytes;
  private final Timings timings;
  private final Set<Account> accounts = new HashSet<>();
  final Map<String, Long> errors = new ConcurrentHashMap<>();
  final LongAdder requests = new LongAdder();
  private long heldBytes;

  Traffic(long maxBytes, Timings timings) {
    this.maxBytes = maxBytes;
    this.timings = timings;
  }

  synchronized List<Channel> channels() {
    return accounts.stream().map(account -> account.channel).toList();
  }

  void answered(long nanos) {
    timings.answered(nanos, 1);
  }

  void failed(Code code) {
    errors.merge(code.name(), 1L, Long::sum);
  }

  /** The memory that one connection holds. */
  @SuppressWarnings("FutureReturnValueIgnored")
  final class Account {
    final Channel channel;
    private long bytes;
    private volatile boolean isOpen = true;

    Account(Channel channel) {
      this.channel = channel;
      synchronized (Traffic.this) {
        accounts.add(this);
      }
      channel.closeFuture().addListener(_ -> release());
    }

    void add(long more) {
      synchronized (Traffic.this) {
        if (isOpen) {
          bytes += more;
          heldBytes += more;
        }
        while (more > 0 && heldBytes > maxBytes) {
          Account largest =
              Collections.max(accounts, Comparator.comparingLong(account -> account.bytes));
          LOG.warn(
              "Dropped the client {}, which with {} KiB held the most of the {} MiB allowed for clients' calls",
              largest.channel.remoteAddress(),
              largest.bytes >> 10,
              maxBytes >> 20);
          largest.drop();
        }
      }
    }

    /** Closes the socket, without waiting for its calls. They hear of it later. */
    void drop() {
      release();
      channel
          .eventLoop()
          .execute(() ->
              Optional.ofNullable(channel.pipeline().firstContext())
                  .ifPresent(ChannelHandlerContext::close));
    }

    boolean isOpen() {
      return isOpen;
    }

    private void release() {
      synchronized (Traffic.this) {
        if (isOpen) {
          add(-bytes);
          isOpen = false;
          accounts.remove(this);
        }
      }
    }
  }
}
