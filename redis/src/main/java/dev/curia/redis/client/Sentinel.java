package dev.curia.redis.client;

import static dev.curia.redis.client.LocalAction.query;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.command.Command;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Status;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sentinel's discovery commands. Every replica acts as a sentinel, and names as the master the
 * first live replica by name. That only steers clients: any replica would serve them correctly.
 */
final class Sentinel {
  static final List<Command> COMMANDS =
      List.of(
          query("sentinel|get-master-addr-by-name", 3, Sentinel::masterAddress),
          query("sentinel|master", 3, Sentinel::master),
          query("sentinel|masters", 2, Sentinel::masters),
          query("sentinel|sentinels", 3, Sentinel::sentinels),
          query("sentinel|replicas", 3, (connection, args, reply) -> reply.array(0)),
          query("sentinel|slaves", 3, (connection, args, reply) -> reply.array(0)));

  /** A switch makes clients reconnect, so a short silence of the master must not cause one. */
  private static final int TICKS_BEFORE_SWITCH = 3;

  private static final int MAX_MASTER_NAMES = 64;

  private record Address(String host, String port) {
    static Address of(Status.Member member) {
      String text = member.announcement();
      int colon = text.lastIndexOf(':');
      return new Address(
          text.substring(0, colon).replaceAll("[\\[\\]]", ""), text.substring(colon + 1));
    }
  }

  private final Subscriptions subscriptions;

  /** Any name means this cluster. Those that clients use are kept, to announce a switch under. */
  private final Set<String> masterNames = new LinkedHashSet<>(List.of("mymaster", "curia"));

  private Status.@Nullable Member master;
  private int ticksOutdated;

  Sentinel(Subscriptions subscriptions) {
    this.subscriptions = subscriptions;
  }

  private static List<Status.Member> live(Status status) {
    return status.members().stream()
        .filter(member -> member.voting() && member.reachable())
        .filter(member -> member.announcement().contains(":"))
        .toList();
  }

  void observe(Status status) {
    List<Status.Member> live = live(status);
    if (!status.serving() || live.isEmpty()) {
      return;
    }
    Status.Member first = live.get(0);
    if (master == null || master.announcement().equals(first.announcement())) {
      master = first;
      ticksOutdated = 0;
    } else if (++ticksOutdated >= TICKS_BEFORE_SWITCH) {
      announceSwitch(Address.of(master), Address.of(first));
      master = first;
      ticksOutdated = 0;
    }
  }

  private void announceSwitch(Address from, Address to) {
    for (String name : masterNames) {
      String message = String.join(" ", name, from.host, from.port, to.host, to.port);
      subscriptions.publish(
          false, "+switch-master".getBytes(ISO_8859_1), message.getBytes(ISO_8859_1));
    }
  }

  private static Address currentMaster(Connection connection) {
    connection.checkServing();
    Sentinel sentinel = connection.clients.sentinel;
    if (sentinel.master == null) {
      sentinel.observe(connection.clients.loop.status());
    }
    if (sentinel.master == null) {
      throw new ErrorReply("CLUSTERDOWN no replica has announced its address");
    }
    return Address.of(sentinel.master);
  }

  private static String masterName(Connection connection, Request args) {
    Set<String> names = connection.clients.sentinel.masterNames;
    if (names.size() < MAX_MASTER_NAMES && !args.excerpt(2).contains(" ")) {
      names.add(args.excerpt(2));
    }
    return args.excerpt(2);
  }

  private static void masterAddress(Connection connection, Request args, Reply reply) {
    masterName(connection, args);
    Address address = currentMaster(connection);
    reply.array(2);
    reply.bulk(address.host);
    reply.bulk(address.port);
  }

  private static void master(Connection connection, Request args, Reply reply) {
    describeMaster(connection, masterName(connection, args), currentMaster(connection));
  }

  private static void masters(Connection connection, Request args, Reply reply) {
    Address address = currentMaster(connection);
    Set<String> names = connection.clients.sentinel.masterNames;
    reply.array(names.size());
    names.forEach(name -> describeMaster(connection, name, address));
  }

  private static void describeMaster(Connection connection, String name, Address address) {
    int members = connection.clients.loop.status().members().size();
    Reply reply = connection.reply;
    describe(reply, name, address, "master", 3);
    List.of("num-slaves", "0", "num-other-sentinels").forEach(reply::bulk);
    reply.bulk(members - 1);
    reply.bulk("quorum");
    reply.bulk(members / 2 + 1);
  }

  private static void sentinels(Connection connection, Request args, Reply reply) {
    Status status = connection.clients.loop.status();
    List<Status.Member> others =
        live(status).stream().filter(member -> !member.name().equals(status.name())).toList();
    reply.array(others.size());
    others.forEach(member -> describe(reply, member.name(), Address.of(member), "sentinel", 0));
  }

  private static void describe(
      Reply reply, String name, Address address, String flags, int furtherFields) {
    reply.map(4L + furtherFields);
    List.of("name", name, "ip", address.host, "port", address.port, "flags", flags)
        .forEach(reply::bulk);
  }
}
