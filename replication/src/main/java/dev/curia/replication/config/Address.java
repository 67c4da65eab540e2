package dev.curia.replication.config;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A host and a port, as people write them. The host is looked up anew each time that it is used.
 */
public record Address(String host, int port) {
  private static final Pattern FORM =
      Pattern.compile("(?:\\[([0-9A-Za-z:.%_-]+)]|([0-9A-Za-z._-]{1,253})):([0-9]{1,5})");

  private static final Duration NAME_PATIENCE = Duration.ofMinutes(5);
  private static final Duration NAME_POLL = Duration.ofMillis(500);

  /** Reads {@code HOST:PORT} or {@code [IPV6]:PORT}. */
  public static Address parse(String text) {
    return parse(text, 1);
  }

  /** Likewise, but also takes port 0, which stands for any free port. */
  public static Address parseWithAnyPort(String text) {
    return parse(text, 0);
  }

  private static Address parse(String text, int leastPort) {
    Matcher parts = FORM.matcher(text.strip());
    int port = parts.matches() ? Integer.parseInt(parts.group(3)) : -1;
    if (port < leastPort || port > 65535) {
      throw new IllegalArgumentException(
          "'%s' is not HOST:PORT or [IPV6]:PORT, with a port from %d to 65535"
              .formatted(text, leastPort));
    }
    return new Address(parts.group(1) == null ? parts.group(2) : parts.group(1), port);
  }

  /** Looks the host up. It blocks. */
  public List<InetSocketAddress> resolve() throws UnknownHostException {
    return Stream.of(InetAddress.getAllByName(host))
        .map(found -> new InetSocketAddress(found, port))
        .toList();
  }

  /**
   * Waits up to 5 minutes until the host's name leads to this machine, since a new pod or machine
   * often starts before its name is known.
   *
   * @param onWait is told the reason, once, if there is a wait
   */
  public void awaitOwnName(Consumer<String> onWait) throws IOException {
    if (NetUtil.isValidIpV4Address(host) || host.contains(":")) {
      return;
    }
    long start = System.nanoTime();
    for (boolean isFirst = true; ; isFirst = false) {
      try {
        new ServerSocket(0, 1, InetAddress.getByName(host)).close();
        return;
      } catch (IOException e) {
        String reason =
            "the name "
                + host
                + (e instanceof UnknownHostException ? " is unknown" : " leads to another machine");
        if (System.nanoTime() - start > NAME_PATIENCE.toNanos()
            || Thread.currentThread().isInterrupted()) {
          throw new IOException("cannot listen on " + this + ": " + reason, e);
        } else if (isFirst) {
          onWait.accept(
              reason + "; waiting up to " + NAME_PATIENCE.toMinutes() + " minutes to listen there");
        }
      }
      LockSupport.parkNanos(NAME_POLL.toNanos());
    }
  }

  /** Whether it is known to be on this machine alone. It blocks. */
  public boolean isLoopback() {
    try {
      return resolve().stream().allMatch(found -> found.getAddress().isLoopbackAddress());
    } catch (UnknownHostException e) {
      return false;
    }
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
