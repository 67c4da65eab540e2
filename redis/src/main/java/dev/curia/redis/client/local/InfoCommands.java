package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.change;
import static dev.curia.redis.client.connection.LocalAction.query;

import dev.curia.base.Text;
import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Connections;
import dev.curia.redis.client.shared.Shared;
import dev.curia.redis.client.shared.Statistics;
import dev.curia.redis.client.shared.Subscriptions.Kind;
import dev.curia.redis.command.Command;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Status;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** INFO, ROLE and WAIT. They tell how this replica sees things, and need no quorum. */
public final class InfoCommands {
  /** The release whose commands and replies Curia follows. Clients choose features by it. */
  static final String REDIS_VERSION = "7.2.4";

  public static final List<Command> COMMANDS =
      List.of(
          query("info", -1, InfoCommands::info),
          change("config|resetstat", 2, InfoCommands::resetStatistics),
          query("role", 1, InfoCommands::role),
          query("wait", 3, InfoCommands::await),
          query("waitaof", 4, InfoCommands::awaitSync));

  private final Set<String> wanted;
  private final StringBuilder text = new StringBuilder();
  private boolean inWantedSection;

  private InfoCommands(Set<String> wanted) {
    this.wanted = wanted;
  }

  private static void info(Connection connection, Request args, Reply reply) {
    InfoCommands info =
        new InfoCommands(
            IntStream.range(1, args.count()).mapToObj(args::word).collect(Collectors.toSet()));
    info.describeServer(connection.shared, connection.all);
    info.describeCluster(connection.shared.cluster.loop.status());
    info.describeKeys(connection.shared.cluster.machine.census());
    reply.verbatim(info.text.toString());
  }

  private void describeServer(Shared shared, Connections all) {
    KeyspaceStats census = shared.cluster.machine.census();
    section("Server");
    field("redis_version", REDIS_VERSION);
    field("redis_mode", "standalone");
    field("server_name", "curia");
    field("uptime_in_seconds", shared.uptimeMillis / 1000);
    section("Clients");
    field("connected_clients", all.byId.size());
    field("maxclients", all.maxCount);
    field("blocked_clients", shared.waiters.size());
    field("total_blocking_keys", shared.waiters.keys());
    field(
        "pubsub_clients",
        all.byId.values().stream().filter(one -> one.subscriber.isSubscribed()).count());
    section("Memory");
    field("used_memory", census.usedBytes());
    field("maxmemory", shared.cluster.memory.limitBytes());
    field("maxmemory_policy", "noeviction");
    field("mem_clients_normal", all.bufferedBytes);
    field("number_of_cached_scripts", census.scripts());
    section("Persistence");
    field("loading", 0);
    section("Stats");
    field("total_connections_received", shared.statistics.connections);
    field("total_commands_processed", shared.statistics.requests);
    field("total_error_replies", shared.statistics.errors);
    field("expired_keys", census.expiredKeys());
    field("evicted_keys", 0);
    field("pubsub_channels", shared.subscriptions.topics(Kind.CHANNEL).size());
    field("pubsub_patterns", shared.subscriptions.topics(Kind.PATTERN).size());
    section("Replication");
    field("role", "master");
    field("connected_slaves", 0);
    section("Errorstats");
    shared.statistics.errorsByCode.forEach(
        (code, count) -> field("errorstat_" + code, "count=" + count));
    section("Cluster");
    field("cluster_enabled", 0);
  }

  private void describeCluster(Status status) {
    section("Curia");
    field("replica_name", status.name());
    field("cluster_id", HexFormat.of().toHexDigits(status.cluster()));
    field("epoch", status.epoch());
    field("cluster_version", status.version().curia());
    field("diverged", status.diverged() ? 1 : 0);
    field("serving", status.serving() ? 1 : 0);
    field("trouble", Text.printable(status.trouble()));
    field("members", status.members().size());
    field("members_reachable", status.members().stream().filter(Status.Member::reachable).count());
    field("commands_fast", status.decisions().fast());
    field("commands_slow", status.decisions().slow());
    field("commands_retried", status.decisions().retried());
    field("commands_recovered", status.decisions().recovered());
  }

  private void describeKeys(KeyspaceStats census) {
    section("Keyspace");
    if (census.keys() > 0) {
      field("db0", "keys=" + census.keys() + ",expires=" + census.expiringKeys() + ",avg_ttl=0");
    }
  }

  private void section(String title) {
    inWantedSection =
        wanted.isEmpty()
            || List.of(title.toLowerCase(Locale.ROOT), "all", "default", "everything").stream()
                .anyMatch(wanted::contains);
    if (inWantedSection) {
      text.append(text.isEmpty() ? "# " : "\r\n# ").append(title).append("\r\n");
    }
  }

  private void field(String name, Object value) {
    if (inWantedSection) {
      text.append(name).append(':').append(value).append("\r\n");
    }
  }

  private static void resetStatistics(Connection connection, Request args, Reply reply) {
    connection.shared.statistics = new Statistics();
    reply.ok();
  }

  /** Every replica takes writes. */
  private static void role(Connection connection, Request args, Reply reply) {
    reply.array(3);
    reply.bulk("master");
    reply.integer(0);
    reply.array(0);
  }

  private static void await(Connection connection, Request args, Reply reply) {
    reply.integer(otherCopies(connection, args));
  }

  private static void awaitSync(Connection connection, Request args, Reply reply) {
    long others = otherCopies(connection, args);
    reply.array(2);
    reply.integer(1);
    reply.integer(others);
  }

  /** A write is answered once a majority has synced it, so there is nothing left to wait for. */
  private static long otherCopies(Connection connection, Request args) {
    int timeout = args.count() - 1;
    IntStream.range(1, timeout).forEach(args::integer);
    args.integer(timeout, 0, "ERR timeout is negative, not an integer or out of range");
    List<Status.Member> members = connection.shared.cluster.loop.status().members();
    return members.stream().filter(Status.Member::voting).count() / 2;
  }
}
