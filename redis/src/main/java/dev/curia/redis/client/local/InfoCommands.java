package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.change;
import static dev.curia.redis.client.connection.LocalAction.query;

import dev.curia.base.Text;
import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Connections;
import dev.curia.redis.client.connection.Shared;
import dev.curia.redis.client.report.Statistics;
import dev.curia.redis.command.Command;
import dev.curia.redis.data.KeyspaceStats;
import dev.curia.redis.events.TopicKind;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Status;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** INFO, ROLE and WAIT. They tell how this replica sees things, and need no quorum. */
public final class InfoCommands {
  /** The release whose commands and replies Curia follows. Clients choose features by it. */
  static final String REDIS_VERSION = "7.2.4";

  private static final String RUN_ID = UUID.randomUUID().toString().replace("-", "");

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
    info.describeServer(connection.shared);
    info.describeClients(connection.shared, connection.all);
    info.describeMemory(connection.shared, connection.all);
    info.describeWork(connection.shared);
    info.describeCluster(connection.shared.cluster.loop.status());
    info.describeKeys(connection.shared.cluster.machine.census());
    reply.verbatim(info.text.toString());
  }

  private void describeServer(Shared shared) {
    section("Server");
    field("redis_version", REDIS_VERSION);
    field("redis_mode", "standalone");
    field("server_name", "curia");
    field(
        "os",
        Stream.of("os.name", "os.version", "os.arch")
            .map(System::getProperty)
            .collect(Collectors.joining(" ")));
    field("arch_bits", 64);
    field("process_id", ProcessHandle.current().pid());
    field("run_id", RUN_ID + HexFormat.of().toHexDigits(shared.cluster.name.hashCode()));
    field("tcp_port", shared.options.port());
    field("uptime_in_seconds", shared.uptimeMillis / 1000);
    field("uptime_in_days", Duration.ofMillis(shared.uptimeMillis).toDays());
  }

  private void describeClients(Shared shared, Connections all) {
    section("Clients");
    field("connected_clients", all.byId.size());
    field("maxclients", all.maxCount);
    field("blocked_clients", shared.waiters.size());
    field("total_blocking_keys", shared.waiters.keys());
    field("total_blocking_keys_on_nokey", shared.waiters.neededKeys());

    field("tracking_clients", shared.tracking.clients());
    field(
        "pubsub_clients",
        all.byId.values().stream().filter(one -> one.subscriber.isSubscribed()).count());
  }

  private void describeMemory(Shared shared, Connections all) {
    KeyspaceStats census = shared.cluster.machine.census();
    section("Memory");
    size("used_memory", census.usedBytes());
    size("used_memory_peak", Math.max(shared.peakBytes, census.usedBytes()));
    size("used_memory_rss", Runtime.getRuntime().totalMemory());
    size("maxmemory", shared.cluster.memory.limitBytes());
    field("maxmemory_policy", "noeviction");
    field("mem_clients_normal", all.bufferedBytes);
    field("number_of_cached_scripts", census.scripts());
    section("Persistence");
    field("loading", 0);
    field("aof_enabled", 1);
  }

  private void describeWork(Shared shared) {
    Statistics statistics = shared.statistics;
    section("Stats");
    field("total_connections_received", statistics.connections);
    field("total_commands_processed", statistics.requests);
    field("instantaneous_ops_per_sec", statistics.requestsPerSecond);
    field("total_net_input_bytes", statistics.inputBytes);
    field("total_net_output_bytes", statistics.outputBytes);
    field("rejected_connections", statistics.rejectedConnections);
    field("total_error_replies", statistics.errors);
    field("expired_keys", shared.cluster.machine.census().expiredKeys());
    field("evicted_keys", 0);
    field("keyspace_hits", statistics.hits);
    field("keyspace_misses", statistics.misses);
    field("pubsub_channels", shared.subscriptions.size(TopicKind.CHANNEL));
    field("pubsub_patterns", shared.subscriptions.size(TopicKind.PATTERN));
    field("tracking_total_keys", shared.tracking.keys());
    field("tracking_total_items", shared.tracking.items());
    field("tracking_total_prefixes", shared.tracking.prefixes());
    Stream.of("auth", "command", "key", "channel")
        .forEach(reason ->
            field(
                "acl_access_denied_" + reason.replace("command", "cmd"),
                shared.aclLog.count(reason)));
    section("Replication");
    field("role", "master");
    field("connected_slaves", 0);
    section("Commandstats");
    if (inWantedSection) {
      statistics.byName().forEach(this::describeCommand);
    }
    section("Errorstats");
    statistics.errorsByCode.forEach((code, count) -> field("errorstat_" + code, "count=" + count));
    section("Cluster");
    field("cluster_enabled", 0);
  }

  private void describeCommand(String name, Statistics.Counts counts) {
    field(
        "cmdstat_" + name,
        String.format(
            Locale.ROOT,
            "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
            counts.calls,
            counts.nanos / 1000,
            counts.nanos / 1000.0 / Math.max(1, counts.calls),
            counts.rejected,
            counts.failed));
  }

  private void size(String name, long bytes) {
    int power = Math.min(4, (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    field(name, bytes);
    field(
        name + "_human",
        power == 0
            ? bytes + "B"
            : String.format(
                Locale.ROOT, "%.2f%c", bytes / Math.pow(1024, power), "BKMGT".charAt(power)));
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
    for (int database = 0; database < StoredKeys.DATABASES; database++) {
      if (census.keys(database) > 0) {
        field(
            "db" + database,
            "keys="
                + census.keys(database)
                + ",expires="
                + census.expiringKeys(database)
                + ",avg_ttl=0");
      }
    }
  }

  private void section(String title) {
    boolean isUsual =
        !title.equals("Commandstats") && (wanted.isEmpty() || wanted.contains("default"));
    inWantedSection =
        isUsual
            || Stream.of(title.toLowerCase(Locale.ROOT), "all", "everything")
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
