package dev.curia.cli.certs;

import dev.curia.replication.config.MemberList;
import io.netty.util.NetUtil;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads which replicas get a certificate, and for which hosts. */
final class Hosts {
  /** So that commands on a replica's own machine need no {@code --server}. */
  private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "::1");

  /** Java's TLS refuses any other, such as one with an underscore. */
  private static final String LABEL = "[0-9a-z]([0-9a-z-]{0,61}[0-9a-z])?";

  private Hosts() {}

  /** Reads {@code NAME} and {@code NAME=HOST,HOST}, and so also a {@code --cluster} list. */
  static Map<String, Set<String>> byReplica(List<String> arguments, List<String> common) {
    Map<String, Set<String>> replicas = new LinkedHashMap<>();
    for (String argument : arguments) {
      // Where there are hosts, a comma starts another replica only before NAME=.
      for (String entry : argument.split(argument.contains("=") ? ",(?=[^,]*=)" : ",", 0)) {
        String[] sides = entry.split("=", 2);
        Set<String> hosts = new LinkedHashSet<>();
        if (replicas.put(MemberList.name(sides[0]), hosts) != null) {
          throw new IllegalArgumentException("the name '" + sides[0] + "' is listed twice");
        }
        if (sides.length == 2) {
          Stream.of(sides[1].split(",", 0)).map(Hosts::host).forEach(hosts::add);
        }
      }
    }
    for (Set<String> hosts : replicas.values()) {
      common.forEach(host -> hosts.add(host(host)));
      hosts.addAll(LOOPBACK);
    }
    return replicas;
  }

  private static String host(String text) {
    String host =
        text.strip()
            .toLowerCase(Locale.ROOT)
            .replaceFirst("^(?:\\[(.*)]|([^:]*))(?::[0-9]+)?$", "$1$2");
    boolean numeric = host.matches("[0-9.]+");
    if (numeric
        ? NetUtil.isValidIpV4Address(host)
        : host.matches("(?=.{1,253}$)(\\*\\.)?(" + LABEL + "\\.)*" + LABEL)
            || (NetUtil.isValidIpV6Address(host) && !host.contains("%"))) {
      return host;
    }
    throw new IllegalArgumentException(
        "'"
            + text
            + "' is not a host name or an IP address that TLS allows. Give clients another name; peers need none in a certificate");
  }
}
