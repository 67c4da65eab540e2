package dev.curia.verification.cluster;

import dev.curia.replication.machine.Status;
import dev.curia.server.admin.StatusText;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.hamcrest.Matchers;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.SafeEncoder;

/** One replica of a {@link ProcessCluster}, through all the lives of its process. */
public final class Server {
  private final ProcessCluster cluster;
  private final String name;
  private final int port = Ports.free();
  private volatile int peerPort = Ports.free();
  private Path data;
  private List<String> flags = List.of();
  private Map<String, String> environment = Map.of();
  private Release release = Release.CURRENT;
  private @Nullable Curia process;
  private boolean meantToRun;

  Server(ProcessCluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    this.data = cluster.directory().resolve(name);
  }

  /** Gives the launcher this heap, from the next start on. */
  Server heap(int mib) {
    return environment(Map.of("CURIA_JAVA_OPTS", "-Xmx" + mib + "m"));
  }

  /** Its name in the cluster. */
  public String name() {
    return name;
  }

  /** The port for clients, on 127.0.0.1. */
  public int port() {
    return port;
  }

  /** The address for clients, as {@code --listen} and {@code --server} take it. */
  public String address() {
    return Ports.address(port);
  }

  /** The port for peers. */
  public int peerPort() {
    return peerPort;
  }

  /** Its entry in {@code --cluster}, as {@code curia member add} takes it. */
  public String entry() {
    return name + "=" + Ports.address(peerPort);
  }

  /** Its data directory. */
  public Path data() {
    return data;
  }

  /** Uses this data directory from the next start on. */
  public Server data(Path directory) {
    data = directory;
    return this;
  }

  /** Adds these flags to the cluster's, from the next start on. */
  public Server flags(String... extra) {
    flags = List.of(extra);
    return this;
  }

  /** Sets these environment variables from the next start on. */
  public Server environment(Map<String, String> variables) {
    environment = variables;
    return this;
  }

  /** Runs this release from the next start on. */
  Server release(Release next) {
    release = next;
    return this;
  }

  /** Listens for peers on another port from the next start on. */
  public Server move() {
    peerPort = Ports.free();
    return this;
  }

  /** Starts the process, with the cluster's present list of members, and does not wait for it. */
  public Server start() {
    return start(commandLine());
  }

  /** Starts the process with a command line that may be out of date. */
  Server start(List<String> commandLine) {
    if (isAlive()) {
      throw new IllegalStateException(name + " is running");
    }
    process = new Curia(release.program(cluster.program()), environment, commandLine, logFile());
    meantToRun = true;
    return this;
  }

  /** The arguments that a start would get now. */
  List<String> commandLine() {
    List<String> arguments = new ArrayList<>(List.of("server", "--name", name));
    arguments.addAll(List.of("--data", data.toString(), "--listen", address()));
    arguments.addAll(List.of("--cluster", cluster.membersSeenBy(this)));
    arguments.addAll(cluster.flags());
    arguments.addAll(cluster.servesEtcd() ? List.of("--api", "etcd") : List.of());

    arguments.addAll(flags);
    return arguments;
  }

  /** The process of the latest start. */
  public Curia process() {
    return Objects.requireNonNull(process, "not started");
  }

  /** Whether a process exists, frozen or not. */
  public boolean isAlive() {
    return process != null && process.isAlive();
  }

  /** Ends the process, if there is one, as {@code kill -9} does. */
  public Server kill() {
    checkNotCrashed();
    if (process != null) {
      process.close();
    }
    meantToRun = false;
    return this;
  }

  /** Ends the process, whatever became of it. */
  void discard() {
    meantToRun = false;
    kill();
  }

  /** Sends SIGTERM and waits for the process to end. */
  public Server stop() {
    process().signal("TERM");
    awaitExit();
    return this;
  }

  /** Waits for a process that is expected to end. */
  public Curia.Result awaitExit() {
    meantToRun = false;
    return process().awaitExit();
  }

  void checkNotCrashed() {
    if (meantToRun && !isAlive()) {
      throw new IllegalStateException(name + " has exited:\n" + process().output());
    }
  }

  /** Sends SIGSTOP. */
  public void freeze() {
    process().signal("STOP");
  }

  /** Sends SIGCONT. */
  public void thaw() {
    process().signal("CONT");
  }

  /** Kills the process and deletes its data directory. */
  public Server wipe() {
    kill();
    files().stream().sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    if (data.toFile().exists()) {
      throw new IllegalStateException("cannot delete " + data);
    }
    return this;
  }

  /** The size of all files in its data directory. */
  public long diskBytes() {
    return files().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  /** Its data directory and all that is in it. */
  public List<Path> files() {
    return tree(data.toFile()).map(File::toPath).sorted().toList();
  }

  /** Unlike {@code Files.walk}, it bears with files that a running replica deletes. */
  private static Stream<File> tree(File root) {
    File[] children = Objects.requireNonNullElse(root.listFiles(), new File[0]);
    return Stream.concat(Stream.of(root), Arrays.stream(children).flatMap(Server::tree));
  }

  /** A new client connection, for the caller to close. */
  public Jedis connect() {
    return connect(Curia.PATIENCE);
  }

  private Jedis connect(Duration timeout) {
    return new Jedis(
        "127.0.0.1",
        port,
        DefaultJedisClientConfig.builder()
            .timeoutMillis((int) timeout.toMillis())
            .autoNegotiateProtocol(false)
            .build());
  }

  /** Whether it answers PING or is healthy, as it is only while it reaches a quorum. */
  public boolean isServing() {
    if (cluster.servesEtcd()) {
      return isHealthy();
    }
    try (var jedis = connect(Duration.ofSeconds(2))) {
      return jedis.ping().equals("PONG");
    } catch (JedisException down) {
      return false;
    }
  }

  private boolean isHealthy() {
    try {
      var health =
          (HttpURLConnection)
              URI.create("http://" + address() + "/health").toURL().openConnection(Proxy.NO_PROXY);
      health.setReadTimeout(2_000);
      health.setRequestProperty("Connection", "close");
      return health.getResponseCode() == HttpURLConnection.HTTP_OK;
    } catch (IOException down) {
      return false;
    }
  }

  /** Waits until it serves, and fails with its log if it exits first. */
  public Server awaitServing() {
    Curia.patiently(name + " to serve; see " + logFile()).until(() -> isServing() || !isAlive());
    checkNotCrashed();
    return this;
  }

  /** Waits until it takes connections, which it does with or without a quorum. */
  public Server awaitListening() {
    Curia.patiently(name + " to listen; see " + logFile())
        .ignoreException(JedisConnectionException.class)
        .until(() -> info("serving") >= 0);
    return this;
  }

  /** Waits until its present process has logged these words, and fails if it exits first. */
  Server awaitLog(String words) {
    Curia.patiently(name + " to log '" + words + "'; see " + logFile())
        .until(() -> process().output().contains(words) || !isAlive());
    checkNotCrashed();
    return this;
  }

  /** Runs commands on a connection of their own. */
  public <T> T call(Function<Jedis, T> commands) {
    try (Jedis jedis = connect()) {
      return commands.apply(jedis);
    }
  }

  /** Runs commands that are safe to repeat, until they get an answer that is no error. */
  public <T> T eventually(Function<Jedis, T> commands) {
    return Curia.patiently("an answer from " + name + "; see " + logFile())
        .ignoreExceptionsInstanceOf(JedisException.class)
        .failFast(this::checkNotCrashed)
        // A predicate would never be shown nil, which is an answer too.
        .until(() -> call(commands), Matchers.anything());
  }

  /** A numeric field of INFO. */
  public long info(String field) {
    try (Jedis jedis = connect()) {
      var matcher = Pattern.compile("(?m)^" + field + ":(\\d+)").matcher(jedis.info());
      if (!matcher.find()) {
        throw new IllegalArgumentException("INFO has no " + field);
      }
      return Long.parseLong(matcher.group(1));
    }
  }

  /** The cluster as this replica sees it. */
  Status status() {
    Object reply = call(jedis -> jedis.sendCommand(() -> SafeEncoder.encode("CURIA"), "MEMBERS"));
    try {
      return StatusText.parse(SafeEncoder.encode((byte[]) reply));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The file with the output of all its processes. */
  public Path logFile() {
    return cluster.directory().resolve(name + ".log");
  }

  @Override
  public String toString() {
    return name;
  }
}
