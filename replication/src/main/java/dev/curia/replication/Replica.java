package dev.curia.replication;

import dev.curia.diskpaxos.DiskStore;
import dev.curia.replication.codec.Codecs;
import dev.curia.replication.config.Address;
import dev.curia.replication.config.MemberList;
import dev.curia.replication.directory.Backups;
import dev.curia.replication.host.Driver;
import dev.curia.replication.host.FileVolume;
import dev.curia.replication.host.Host;
import dev.curia.replication.host.Salvage;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.PartialFailureException;
import dev.curia.replication.machine.RemovedException;
import dev.curia.replication.machine.SequenceException;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.CommandName;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Program;
import dev.curia.replication.model.Settings;
import dev.curia.replication.net.PeerSecurity;
import dev.curia.replication.node.Node;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.requests.Request;
import dev.curia.replication.server.LiveCodec;
import dev.curia.replication.server.LiveMachine;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One replica of a state machine. It takes commands and reads from any thread, and all replicas
 * together behave as one machine that never forgets what it has answered.
 *
 * <p>Futures complete off the replica's own thread, so their callbacks may block. To wait for one
 * on that thread, as in a query, throws {@link IllegalStateException}. They fail with {@link
 * UnavailableException} if the request surely did not run, with {@link UnknownOutcomeException} if
 * it may have, and with {@link CommandFailedException} if the machine threw.
 *
 * @param <C> a command
 * @param <V> a stored value
 * @param <R> the result of a command
 */
public final class Replica<C, V, R> implements AutoCloseable {
  private final Program<C, V, R> program;
  private final PeerSecurity security;
  private final Driver<C, V, R> driver;

  private Replica(Program<C, V, R> program, PeerSecurity security, Driver<C, V, R> driver) {
    this.program = program;
    this.security = security;
    this.driver = driver;
  }

  /** Starts to describe a replica of this machine. */
  public static <C, V, R> Builder<C, V, R> builder(StateMachine<C, V, R> machine) {
    return new Builder<>(machine);
  }

  /**
   * Prepares a blank directory so that its replica starts from a backup. Replicas restored from one
   * backup form a new cluster, in which counters and fencing tokens have gone back to that backup.
   *
   * @throws IOException if the backup is damaged or the directory is in use
   */
  public static void restore(InputStream backup, Path directory) throws IOException {
    try (FileVolume volume = FileVolume.lock(directory)) {
      Backups.restore(backup, volume);
    }
  }

  /**
   * Runs a command on every replica. The result comes once the command is synced on a quorum.
   * Commands that are in flight together may run in any order.
   *
   * @throws IllegalArgumentException if it encodes to more than 64 MiB, or its codec cannot read it
   *     back
   */
  public CompletableFuture<R> submit(C command) {
    return send(Request.of(program, command));
  }

  /**
   * Runs a command at most once, however often and wherever it is sent. A repeat gets the first
   * outcome. A session has one command in flight at a time, with rising sequence numbers. A number
   * that is below its last, or was used for another command, fails with {@link SequenceException}.
   */
  public CompletableFuture<R> submit(String session, long sequence, C command) {
    return send(Request.inSession(program, session, sequence, command));
  }

  /**
   * Runs the commands in order, with no conflicting command between them, and gives their results.
   * This is the fastest way to submit many. If some fail the others still run, and {@link
   * PartialFailureException} has the outcome of each.
   *
   * @throws IllegalArgumentException if they encode to more than 64 MiB in all
   */
  public CompletableFuture<List<R>> submitAll(List<C> commands) {
    if (commands.isEmpty()) {
      return CompletableFuture.completedFuture(List.of());
    }
    Encoder bytes = new Encoder();
    Request request = Request.ofAll(program, commands).encodedIn(bytes);
    int count = commands.size();
    return driver.ask(
        bytes.size(), (node, all) -> node.submit(request, new Gathering<>(count, all)));
  }

  /** Frees what a session has stored. Call it only when none of its commands may still run. */
  public CompletableFuture<Void> endSession(String session) {
    return send(Request.endOf(session)).thenAccept(nothing -> {});
  }

  private CompletableFuture<R> send(Request unencoded) {
    Encoder bytes = new Encoder();
    Request request = unencoded.encodedIn(bytes);
    return driver.ask(bytes.size(), (node, completion) -> node.submit(request, completion));
  }

  /** Like {@link #read(Key, Function)}, for a key in UTF-8. */
  public <T> CompletableFuture<T> read(String key, Function<StateView<V>, T> query) {
    return read(Key.of(key), query);
  }

  /**
   * Runs the query on the latest value of one key, after one round trip and no write to disk. The
   * query runs on the replica's thread, so it must be quick.
   */
  public <T> CompletableFuture<T> read(Key key, Function<StateView<V>, T> query) {
    return read(Keys.reading(key), query);
  }

  /**
   * Runs the query on the latest values of several keys, or of a range, as they all were at one
   * moment. It waits as long as a command on those keys would, but runs at this replica alone.
   */
  public <T> CompletableFuture<T> read(Keys keys, Function<StateView<V>, T> query) {
    Objects.requireNonNull(keys, "keys");
    Objects.requireNonNull(query, "query");
    return driver.ask(0, (node, completion) -> node.read(keys, query, completion));
  }

  /**
   * Runs the query on this replica's own copy, with every key allowed. It needs no quorum, and may
   * lack writes that other replicas have acknowledged. While the replica cannot tell the time, the
   * query sees time 0.
   */
  public <T> CompletableFuture<T> readLocal(Function<StateView<V>, T> query) {
    Objects.requireNonNull(query, "query");
    return driver.ask(0, (node, completion) -> node.readLocal(query, completion));
  }

  /** Completes when this replica first reaches a quorum. Requests may be made before that. */
  public CompletableFuture<Void> ready() {
    return driver.ready().thenAccept(served -> {});
  }

  /**
   * Completes when this replica has stopped: normally after {@link #close}, with {@link
   * RemovedException} if its cluster removed it, and with {@link IOException} if it failed.
   */
  public CompletableFuture<Void> stopped() {
    return driver.stopped().thenAccept(closed -> {});
  }

  /**
   * What this replica knows of itself and its peers.
   *
   * @throws UnavailableException if it is closed
   */
  public Status status() {
    return driver.status();
  }

  /**
   * Invites a replica, which then opens a blank directory with the enlarged list and votes once it
   * is current. For a present member, it records a new address. A refusal names its reason.
   */
  public CompletableFuture<Status> addMember(String name, String address) {
    // The check may look up a host, which the replica's thread must not wait for.
    return driver
        .aside(() -> checked(name, address))
        .thenCompose(at -> driver.ask(0, (node, done) -> node.addMember(name.strip(), at, done)));
  }

  private String checked(String name, String address) {
    Address parsed = Address.parse(address);
    MemberList.name(name);
    security.require(parsed);
    return parsed.toString();
  }

  /**
   * Reads the files of {@link Builder#tls} again, for links that are made later. If it throws, the
   * old ones stay in use.
   */
  public void reloadTls() throws IOException {
    security.reload();
  }

  /** Removes a replica, which then stops. It is refused if no live majority would be left. */
  public CompletableFuture<Status> removeMember(String name) {
    String member = name.strip();
    return driver.ask(0, (node, done) -> node.removeMember(member, done));
  }

  /** Copies the state, with all that any replica acknowledged before this call. */
  public CompletableFuture<Backup> backup() {
    return driver.<Volume.File>ask(0, Node::backUp).thenApply(Backup::new);
  }

  /**
   * Has the replicas compare digests of their states now, as they also do by themselves. One that
   * differs from a majority is rebuilt.
   */
  public CompletableFuture<Verification> verify() {
    return driver.ask(0, Node::verify);
  }

  Driver<C, V, R> driver() {
    return driver;
  }

  private void tell(Listener<C, V, R> listener, Notice notice) {
    if (notice instanceof Notice.Changed changed) {
      listener.changed(this, changed.decode(program.values()));
    } else {
      listener.missed(this, ((Notice.Missed) notice).gap());
    }
  }

  /**
   * Finishes the requests in flight, waiting up to 3 s. Then it writes its state down, so that the
   * next start runs no command again, and frees the directory.
   */
  @Override
  public void close() {
    driver.close();
  }

  /** Describes a replica. It needs {@link #codecs} and {@link #cluster}. */
  public static final class Builder<C, V, R> {
    private static final long MIN_HEAP_BYTES = 8 << 20;

    private final StateMachine<C, V, R> machine;
    private @Nullable Program<C, V, R> program;
    private String name = "";
    private SortedMap<String, String> members = new TreeMap<>();
    private Duration quorumWait = Duration.ofSeconds(30);
    private Duration outcomeWait = Duration.ZERO;
    private LongConsumer syncListener = _ -> {};

    private Duration sessionTimeout = Duration.ZERO;
    private @Nullable Listener<C, V, R> listener;
    private String announcement = "";
    private List<String> witness = List.of();
    private PeerSecurity security = PeerSecurity.LOOPBACK;
    private long heapBytes = Runtime.getRuntime().maxMemory();
    private long maxMemoryBytes;
    private final Set<CommandName> skipped = new HashSet<>();

    private Builder(StateMachine<C, V, R> machine) {
      this.machine = machine;
    }

    /** Says how commands, stored values and results become bytes. */
    public Builder<C, V, R> codecs(Codec<C> commands, Codec<V> values, Codec<R> results) {
      program = new Program<>(machine, commands, values, results);
      return this;
    }

    /** Likewise, with the codecs that {@link Codecs#of} makes for these types. */
    public Builder<C, V, R> codecs(Class<C> commands, Class<V> values, Class<R> results) {
      return codecs(Codecs.of(commands), Codecs.of(values), Codecs.of(results));
    }

    /** Has the listener hear of each change to this replica's values. */
    public Builder<C, V, R> listener(Listener<C, V, R> changes) {
      listener = Objects.requireNonNull(changes, "listener");
      return this;
    }

    /**
     * Ends each session that has had no new command for this long. A retry after that runs again,
     * so choose a time that is longer than any client goes on retrying. The cluster follows the
     * shortest of its members'. By default a session is kept until {@link Replica#endSession}.
     */
    public Builder<C, V, R> sessionTimeout(Duration idle) {
      if (idle.compareTo(Duration.ofSeconds(1)) < 0 || idle.toDays() > 3650) {
        throw new IllegalArgumentException(
            "a session's timeout must be from a second to ten years");
      }
      sessionTimeout = idle;
      return this;
    }

    /** Names this replica and lists all, as {@code a=HOST:PORT,b=HOST:PORT,c=HOST:PORT}. */
    public Builder<C, V, R> cluster(String self, String all) {
      return cluster(self, MemberList.parse(all));
    }

    /**
     * Names this replica and lists all, up to 7. It listens for peers at its own entry. One member
     * may have port 0, for any free port, which {@link Replica#status} then shows.
     */
    public Builder<C, V, R> cluster(String self, Map<String, String> all) {
      name = MemberList.name(self);
      members = MemberList.of(all);
      if (!members.containsKey(name)) {
        throw new IllegalArgumentException(
            "the members " + members.keySet() + " do not include this replica, '" + name + "'");
      }
      return this;
    }

    /** Sets how long a request waits when there is no quorum. The default is 30 s. */
    public Builder<C, V, R> quorumWait(Duration wait) {
      quorumWait = checked(wait);
      return this;
    }

    /**
     * Lets a command that is already proposed wait longer than {@link #quorumWait}, since giving up
     * then leaves its outcome unknown.
     */
    public Builder<C, V, R> outcomeWait(Duration wait) {
      outcomeWait = checked(wait);
      return this;
    }

    private static Duration checked(Duration wait) {
      if (wait.isNegative() || wait.compareTo(Duration.ofDays(1)) > 0) {
        throw new IllegalArgumentException("the wait for a quorum must be from zero to a day");
      }
      return wait;
    }

    /**
     * Has this told the nanoseconds that each write and sync of the log takes, on the thread that
     * does them.
     */
    public Builder<C, V, R> onSync(LongConsumer listener) {
      syncListener = listener;
      return this;
    }

    /**
     * Sets the most that the values, sessions and timers may take: about 40% of the heap by
     * default, and at most half. The cluster's limit is that of its smallest member. A command that
     * would pass it fails with {@link UnavailableException}.
     */
    public Builder<C, V, R> maxMemory(long bytes) {
      if (bytes < 1) {
        throw new IllegalArgumentException("the memory for data must be above zero");
      }
      maxMemoryBytes = bytes;
      return this;
    }

    /** Keeps this replica to a part of the Java heap, such as when others share its process. */
    public Builder<C, V, R> heap(long bytes) {
      if (bytes < MIN_HEAP_BYTES || bytes > Runtime.getRuntime().maxMemory()) {
        throw new IllegalArgumentException(
            "a replica's heap must be from 8 MiB to the whole Java heap");
      }
      heapBytes = bytes;
      return this;
    }

    /**
     * Has this replica pass over a command that kills it, by the name that its log or {@link #open}
     * gave. Stop all replicas, and start each with the same names. It also holds for {@link
     * #salvage}.
     */
    public Builder<C, V, R> skip(String command) {
      skipped.add(CommandName.parse(command));
      return this;
    }

    private Capacity capacity() {
      if (maxMemoryBytes > heapBytes / 2) {
        throw new IllegalArgumentException(
            "the memory for data may be at most half the heap, which has %d MiB; -Xmx sets the heap"
                .formatted(heapBytes >> 20));
      }
      return Capacity.of(heapBytes, maxMemoryBytes);
    }

    /** Sets up to 1,024 characters that peers see in {@link Status}, such as a client address. */
    public Builder<C, V, R> announce(String text) {
      if (text.length() > 1024) {
        throw new IllegalArgumentException("an announcement may have 1,024 characters at most");
      }
      announcement = text;
      return this;
    }

    /** Lets either of two replicas go on alone. The disks, parted by commas, are a DiskStore's. */
    public Builder<C, V, R> witness(String disks) {
      witness = DiskStore.split(disks);
      if (witness.isEmpty()) {
        throw new IllegalArgumentException("the witness needs 1, 3 or 5 disks, and none is named");
      }
      return this;
    }

    /**
     * Has peers use mutual TLS, which addresses beyond loopback need. The files are PEM.
     *
     * @param authority the certificates of the authorities to trust
     * @param certificate this replica's, whose common name is the replica's name
     * @param key its private key, with no passphrase
     */
    public Builder<C, V, R> tls(Path authority, Path certificate, Path key) throws IOException {
      security = PeerSecurity.tls(authority, certificate, key);
      return this;
    }

    /** Allows addresses beyond loopback without TLS. Whoever reaches them controls the cluster. */
    public Builder<C, V, R> insecure() {
      security = security.equals(PeerSecurity.LOOPBACK) ? PeerSecurity.NONE : security;
      return this;
    }

    /**
     * Starts the replica on its directory. Blank directories form the cluster once all are open.
     *
     * @throws IOException if the directory or the port is in use, if the data is damaged and no
     *     other replicas could rebuild it, or if it holds a command or has a version that this
     *     program does not know, or a command that kills it
     */
    public Replica<C, V, R> open(Path directory) throws IOException {
      return open((settings, program, hasListener) ->
          Host.open(settings, program, hasListener, directory, security, witness, syncListener));
    }

    /**
     * Starts the replica on the test kit's simulation.
     *
     * @hidden
     */
    @SuppressWarnings("InvalidBlockTag") // Javadoc has known it since 9.
    public Replica<C, V, R> open(Driver.Opener<C, V, R> opener) throws IOException {
      if (machine.version() < 1) {
        throw new IllegalStateException("a state machine's version starts at 1");
      } else if (members.isEmpty()) {
        throw new IllegalStateException("call cluster(name, members) before open");
      } else if (program().values() instanceof LiveCodec
          && (listener != null || !(machine instanceof LiveMachine))) {
        throw new IllegalStateException(
            "values with a LiveCodec need a LiveMachine, and can have no listener");
      }
      security.requireName(name);
      members.values().forEach(address -> security.require(Address.parseWithAnyPort(address)));
      long waitMicros = quorumWait.toNanos() / 1_000;
      Settings settings =
          new Settings(
              name,
              members,
              waitMicros,
              Math.max(waitMicros, outcomeWait.toNanos() / 1_000),
              sessionTimeout.toNanos() / 1_000,
              announcement,
              Limits.forHeap(capacity().heapBytes()),
              capacity(),
              Set.copyOf(skipped),
              Settings.NEWEST);
      Listener<C, V, R> told = listener;
      Replica<C, V, R> replica =
          new Replica<>(program(), security, opener.open(settings, program(), told != null));
      if (told != null) {
        replica.driver.listen(notice -> replica.tell(told, notice));
      }
      return replica;
    }

    /**
     * Writes a backup from a stopped replica's directory, for when a majority is lost. Writes that
     * it had not yet run, or never heard of, are missing. It needs only {@link #codecs}.
     *
     * @return what the backup holds, and how many batches the replica knew of but could not run
     */
    public Status.Figures salvage(Path directory, OutputStream out) throws IOException {
      return Salvage.write(program(), capacity(), Set.copyOf(skipped), directory, out);
    }

    private Program<C, V, R> program() {
      if (program == null) {
        throw new IllegalStateException("call codecs(commands, values, results) first");
      }
      return program;
    }
  }
}
