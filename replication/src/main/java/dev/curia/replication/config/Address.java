package dev.curia.replication.config;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A host and a port, as people write them. The host is looked up anew each time that it is used.
 */
public record Address(String host, int port) {
  private static final Pattern FORM =
      Pattern.compile("(?:\\[([0-9A-Za-z:.%_-]+)]|([0-9A-Za-z._-]{1,253})):([0-9]{1,5})");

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
