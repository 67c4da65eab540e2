package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.query;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.push.Sentinel;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Status;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sentinel's discovery commands. */
public final class SentinelCommands {
  public static final List<Command> COMMANDS =
      List.of(
          query("sentinel|get-master-addr-by-name", 3, SentinelCommands::masterAddress),
          query("sentinel|master", 3, SentinelCommands::master),
          query("sentinel|masters", 2, SentinelCommands::masters),
          query("sentinel|sentinels", 3, SentinelCommands::sentinels),
          query("sentinel|replicas", 3, (connection, args, reply) -> reply.array(0)),
          query("sentinel|slaves", 3, (connection, args, reply) -> reply.array(0)));

  private SentinelCommands() {}

  /** Clients pass over a sentinel that knows no master, but not one that gives an error. */
  private static Sentinel.@Nullable Address currentMaster(
      Connection connection, Sentinel.@Nullable Address told) {
    connection.shared.sentinel.noteClient(connection.remoteAddress());
    return connection.shared.sentinel.master(told);
  }

  private static String masterName(Connection connection, Request args) {
    connection.shared.sentinel.noteName(args.excerpt(2));
    return args.excerpt(2);
  }

  private static void masterAddress(Connection connection, Request args, Reply reply) {
    masterName(connection, args);
    Sentinel.Address address = currentMaster(connection, connection.toldMaster);
    connection.toldMaster = address;
    if (address == null) {
      reply.nilArray();
      return;
    }
    reply.array(2);
    reply.bulk(address.host());
    reply.bulk(address.port());
  }

  private static void master(Connection connection, Request args, Reply reply) {
    Sentinel.Address address = currentMaster(connection, null);
    if (address == null) {
      throw new ErrorReply("ERR No such master with that name");
    }
    describeMaster(connection, masterName(connection, args), address);
  }

  private static void masters(Connection connection, Request args, Reply reply) {
    Sentinel.Address address = currentMaster(connection, null);
    if (address == null) {
      reply.array(0);
      return;
    }
    Set<String> names = connection.shared.sentinel.masterNames();
    reply.array(names.size());
    names.forEach(name -> describeMaster(connection, name, address));
  }

  private static void describeMaster(Connection connection, String name, Sentinel.Address address) {
    int members = connection.shared.cluster.loop.status().members().size();
    Reply reply = connection.reply;
    describe(reply, name, address, "master", 3);
    List.of("num-slaves", "0", "num-other-sentinels").forEach(reply::bulk);
    reply.bulk(members - 1);
    reply.bulk("quorum");
    reply.bulk(members / 2 + 1);
  }

  private static void sentinels(Connection connection, Request args, Reply reply) {
    Status status = connection.shared.cluster.loop.status();
    List<Status.Member> others =
        Sentinel.live(status).stream()
            .filter(member -> !member.name().equals(status.name()))
            .toList();
    reply.array(others.size());
    others.forEach(
        member -> describe(reply, member.name(), Sentinel.Address.of(member), "sentinel", 0));
  }

  private static void describe(
      Reply reply, String name, Sentinel.Address address, String flags, int furtherFields) {
    reply.map(4L + furtherFields);
    List.of("name", name, "ip", address.host(), "port", address.port(), "flags", flags)
        .forEach(reply::bulk);
  }
}
