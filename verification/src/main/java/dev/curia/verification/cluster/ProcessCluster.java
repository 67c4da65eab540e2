package dev.curia.verification.cluster;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Real {@code curia server} processes on free loopback ports, named a, b, c and so on.
 *
 * <pre>{@code
 * @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory;  // keeps a.log, b.log... on failure
 *
 * try (var cluster = new ProcessCluster(directory, 3).start();
 *     var jedis = cluster.server(0).connect()) {
 *   cluster.server(2).kill();
 *   jedis.set("k", "v");
 * }
 * }</pre>
 */
public final class ProcessCluster implements AutoCloseable {
  private record Route(Server from, Server to) {}

  private final Path directory;
  private final List<Server> members = new CopyOnWriteArrayList<>();
  private final List<Server> everyServer = new ArrayList<>();
  private final Map<Route, Link> links = new HashMap<>();
  private List<String> flags = List.of();
  private List<String> program = Curia.inJvm(Curia.LIGHT_JVM);
  private boolean proxied;
  private boolean servesEtcd;

  /** Plans a cluster, with its data and logs in an existing directory. */
  public ProcessCluster(Path directory, int size) {
    this.directory = directory;
    for (int i = 0; i < size; i++) {
      addServer();
    }
  }

  /** Routes all traffic between replicas through links that can be cut or delayed. */
  public ProcessCluster proxied() {
    proxied = true;
    return this;
  }

  /** Has the replicas serve etcd's API. Only what needs no Redis client then works. */
  public ProcessCluster etcd() {
    servesEtcd = true;
    return this;
  }

  boolean servesEtcd() {
    return servesEtcd;
  }

  /** Gives every replica these further flags. */
  public ProcessCluster flags(String... extra) {
    flags = List.of(extra);
    return this;
  }

  List<String> flags() {
    return flags;
  }

  /** Replaces the replicas' JVM options, which by default favour a quick start over speed. */
  public ProcessCluster jvmOptions(String... options) {
    program = Curia.inJvm(List.of(options));
    return this;
  }

  /** Runs the replicas through the launcher, on its default settings. */
  public ProcessCluster launched() {
    program = Curia.launcher();
    return this;
  }

  /** Runs the replicas through another program, such as one that sets their limits. */
  ProcessCluster through(String... wrapper) {
    program = Stream.concat(Stream.of(wrapper), program.stream()).toList();
    return this;
  }

  /** Every present member runs this release from its next start on. */
  ProcessCluster release(Release release) {
    members.forEach(member -> member.release(release));
    return this;
  }

  List<String> program() {
    return program;
  }

  /**
   * Starts every member that is not running, and waits until all serve. It fails if one has exited
   * that nobody told to.
   */
  public ProcessCluster start() {
    try {
      members.forEach(Server::checkNotCrashed);
      members.stream().filter(server -> !server.isAlive()).forEach(Server::start);
      members.forEach(Server::awaitServing);
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** The directory with the data and the logs. */
  public Path directory() {
    return directory;
  }

  /** The members, as a view that follows changes. */
  public List<Server> servers() {
    return members;
  }

  /** The member at this place in {@link #servers}. */
  public Server server(int index) {
    return members.get(index);
  }

  /** The members but one. */
  public List<Server> othersThan(Server server) {
    return members.stream().filter(other -> !other.equals(server)).toList();
  }

  /** Adds a replica to the list that later starts get. It starts nothing and tells nobody. */
  public Server addServer() {
    var server = new Server(this, Character.toString('a' + everyServer.size()));
    everyServer.add(server);
    members.add(server);
    return server;
  }

  /** Takes a replica off the list that later starts get. It stops nothing and tells nobody. */
  public void unlist(Server server) {
    members.remove(server);
  }

  /** Silences the link between two replicas, in both directions. */
  public void cut(Server first, Server second) {
    link(first, second).cut();
    link(second, first).cut();
  }

  /** Cuts every link of a replica. Its clients still reach it. */
  public void isolate(Server server) {
    othersThan(server).forEach(other -> cut(server, other));
  }

  /** Delays the traffic between two replicas by this much in each direction. */
  public void delay(Server first, Server second, Duration oneWay) {
    link(first, second).delay(oneWay);
    link(second, first).delay(oneWay);
  }

  /** Limits the traffic between any two members, in each direction. Call it before the start. */
  public ProcessCluster bandwidth(long bitsPerSecond) {
    for (Server from : members) {
      othersThan(from).forEach(to -> link(from, to).limit(bitsPerSecond));
    }
    return this;
  }

  /** Breaks every connection between replicas, and loses what was on its way. */
  public void resetLinks() {
    links.values().forEach(Link::reset);
  }

  /** Ends every cut. */
  public void heal() {
    links.values().forEach(Link::heal);
  }

  /** Runs another {@code curia} subcommand to its end. */
  public Curia.Result curia(String... arguments) {
    return curia(Release.CURRENT, arguments);
  }

  Curia.Result curia(Release release, String... arguments) {
    List<String> jvm = release.program(Curia.inJvm(Curia.LIGHT_JVM));
    Path log = directory.resolve("commands.log");
    try (var command = new Curia(jvm, Map.of(), List.of(arguments), log)) {
      return command.awaitExit();
    }
  }

  /** Kills every process. */
  @Override
  public void close() {
    everyServer.forEach(Server::discard);
    links.values().forEach(Link::close);
  }

  String membersSeenBy(Server viewer) {
    return members.stream()
        .map(member ->
            proxied && !member.equals(viewer)
                ? member.name() + "=" + Ports.address(link(viewer, member).port())
                : member.entry())
        .collect(Collectors.joining(","));
  }

  private Link link(Server from, Server to) {
    if (!proxied) {
      throw new IllegalStateException("only a proxied cluster has links");
    }
    return links.computeIfAbsent(new Route(from, to), route -> new Link(to::peerPort));
  }
}
