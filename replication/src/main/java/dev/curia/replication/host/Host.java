package dev.curia.replication.host;

import dev.curia.replication.config.Address;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.machine.RemovedException;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.model.Program;
import dev.curia.replication.model.Settings;
import dev.curia.replication.net.Links;
import dev.curia.replication.net.PeerSecurity;
import dev.curia.replication.node.Node;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.server.Completion;
import dev.curia.replication.time.SystemClock;
import dev.curia.replication.wire.Frame;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a {@link Node} its threads, sockets, files and clocks, and stops them again. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Host<C, V, R> implements Driver<C, V, R> {
  /** How long a close waits for the requests in flight. */
  private static final long DRAIN_MICROS = 3_000_000;

  /** The host's own timers run this often, even if the node has stopped. */
  private static final long IDLE_WATCH_MICROS = 100_000;

  private static final Logger LOG = LoggerFactory.getLogger("curia");

  private final String name;
  private final FileVolume volume;
  private final EventLoop loop;
  private final Turns turns;
  private final Links links;
  private final ThreadWorker syncWorker;
  private final ThreadWorker fileWorker;
  private final ThreadWorker witnessWorker;
  private final @Nullable DiskWitness witness;
  private final Callbacks callbacks = new Callbacks();
  private final Intake intake;
  private final ListenerThread listenerThread;
  private final BooleanSupplier isOnLoop;

  private final CompletableFuture<Boolean> ready;
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final CompletableFuture<Boolean> stopped;

  private @Nullable Node<C, V, R> node;
  private boolean hasServed;
  private long closeByMicros = Long.MAX_VALUE;

  private boolean isHalted;

  private Host(
      Settings settings,
      FileVolume volume,
      PeerSecurity security,
      List<String> witnessDisks,
      LongConsumer syncListener) {
    this.name = settings.name();
    this.volume = volume;
    ThreadFactory threads = task -> new LoopThread(task, name);
    loop = newLoop(threads);
    listenerThread = new ListenerThread(name, settings.limits());
    turns = new Turns(loop, this::endTurn, this::fail);
    intake = new Intake(turns, Math.min(Intake.MAX_BYTES, settings.limits().queuedBytes()));
    isOnLoop = loop::inEventLoop;
    ready = future();
    stopped = future();
    links = new Links(name, loop, security, new Inbound());
    syncWorker = new ThreadWorker("curia-sync-" + name, turns, syncListener);
    fileWorker = new ThreadWorker("curia-file-" + name, turns);
    witnessWorker = new ThreadWorker("curia-witness-" + name, turns);
    witness =
        witnessDisks.isEmpty() ? null : new DiskWitness(name, witnessDisks, witnessWorker, LOG);
  }

  /** Spring Boot 3 pins Netty 4.1, which has only this way to make a loop. */
  @SuppressWarnings("deprecation")
  private static EventLoop newLoop(ThreadFactory threads) {
    EventLoopGroup group = new NioEventLoopGroup(1, threads);
    return group.next();
  }

  /** Opens the directory, replays it, and starts to talk to the peers. */
  public static <C, V, R> Host<C, V, R> open(
      Settings settings,
      Program<C, V, R> program,
      boolean hasListener,
      Path directory,
      PeerSecurity security,
      List<String> witnessDisks,
      LongConsumer syncListener)
      throws IOException {
    checkOwnAddress(settings);
    Host<C, V, R> host =
        new Host<>(settings, FileVolume.lock(directory), security, witnessDisks, syncListener);
    Future<?> started =
        host.loop.submit(() -> host.start(settings, program, hasListener)).awaitUninterruptibly();
    if (!started.isSuccess()) {
      host.turns.post(() -> host.halt("this replica did not start", null));
      host.close();
      throw explained(started.cause());
    }
    return host;
  }

  private static Address ownAddress(Settings settings) {
    return Address.parseWithAnyPort(
        Objects.requireNonNull(settings.addresses().get(settings.name())));
  }

  private static void checkOwnAddress(Settings settings) throws IOException {
    Address own = ownAddress(settings);
    Consumer<String> warning =
        text -> LoggerFactory.getLogger("curia").warn("{}: {}", settings.name(), text);
    own.awaitOwnName(warning);
    // Debian gives a host's own name the address 127.0.1.1.
    if (own.isLoopback()
        && !settings.addresses().values().stream()
            .map(Address::parseWithAnyPort)
            .allMatch(Address::isLoopback)) {
      warning.accept(
          own.host()
              + " leads to loopback, where peers on other machines cannot reach this replica; see /etc/hosts, or give its address");
    }
  }

  private Node<C, V, R> start(Settings settings, Program<C, V, R> program, boolean hasListener)
      throws IOException, InterruptedException {
    Address bound = links.listen(ownAddress(settings));
    if (witness != null && !Node.hasStarted(volume)) {
      // At the first start a silent witness is a mistake. Later it must not keep the pair down.
      witness.connect();
    }
    Platform platform =
        new Platform(
            SystemClock.INSTANCE,
            new SplittableRandom(new SecureRandom().nextLong()),
            links,
            volume,
            syncWorker,
            fileWorker,
            witness,
            volume.trail(),
            new EventLog(name, this::dismiss),
            hasListener ? listenerThread::add : null);
    node = new Node<>(settings.at(bound.toString()), program, platform);
    turns.wake();
    return node;
  }

  /** The node, for use on the loop. Call {@link #wake} after changing it. */
  public Node<C, V, R> node() {
    return Objects.requireNonNull(node);
  }

  /** The replica's thread. */
  public EventLoop eventLoop() {
    return loop;
  }

  /** Asks for a turn, from the loop. */
  public void wake() {
    turns.wake();
  }

  @Override
  public <T> CompletableFuture<T> ask(
      long bytes, BiConsumer<Node<C, V, R>, Completion<T>> request) {
    PendingCall<T> call =
        new PendingCall<>(
            bytes, completion -> request.accept(node(), completion), callbacks, isOnLoop);
    if (callbacks.isOverloaded()) {
      call.refuse("over " + Callbacks.MAX_BLOCKED + " callbacks of earlier requests are blocked");
    } else {
      intake.add(call);
    }
    return call.future;
  }

  @Override
  public <T> CompletableFuture<T> aside(Supplier<T> step) {
    // The common pool has one thread on two cores, which the program may keep busy.
    return this.<T>future().completeAsync(step, Thread::startVirtualThread);
  }

  @Override
  public void listen(Consumer<Notice> listener) {
    listenerThread.start(listener);
  }

  @Override
  public Status status() {
    if (loop.inEventLoop()) {
      return node().status();
    }
    try {
      return CompletableFuture.supplyAsync(node()::status, loop).join();
    } catch (RejectedExecutionException e) {
      throw new UnavailableException("this replica is closed");
    }
  }

  /** A future that the replica's own thread may not wait for, nor for any derived from it. */
  private <T> CompletableFuture<T> future() {
    return new ReplicaFuture<>(isOnLoop, callbacks);
  }

  @Override
  public CompletableFuture<Boolean> ready() {
    return ready;
  }

  @Override
  public CompletableFuture<Boolean> stopped() {
    return stopped;
  }

  private long endTurn() {
    if (node == null) {
      return Long.MAX_VALUE;
    }
    boolean hasMore = intake.drain();
    node.endTurn();
    if (closeByMicros != Long.MAX_VALUE && !isHalted) {
      closeWhenQuiet(node);
      hasMore |= closeByMicros == Long.MAX_VALUE;
    }
    links.tick();
    if (!hasServed && node.serving()) {
      hasServed = true;
      callbacks.add(() -> ready.complete(true));
    }
    callbacks.dispatch();
    long wakeMicros = hasMore ? 0 : node.nextWakeMicros();
    long watchMicros = callbacks.isEmpty() ? IDLE_WATCH_MICROS : callbacks.patienceMicros();
    return Math.min(wakeMicros, SystemClock.INSTANCE.monotonicMicros() + watchMicros);
  }

  /** Peers are left with nothing to recover, and need not wait while the state is written. */
  private void closeWhenQuiet(Node<C, V, R> running) {
    if (running.isIdle() || SystemClock.INSTANCE.monotonicMicros() >= closeByMicros) {
      closeByMicros = Long.MAX_VALUE;
      String why = "this replica is closed";
      running.shutDown(why, () -> turns.post(() -> halt(why, null)));
      links.close();
    }
  }

  private void dismiss(String why) {
    turns.post(() -> halt(why, new RemovedException(why)));
  }

  private void fail(Throwable failure) {
    if (!isHalted) {
      IOException cause = explained(failure);
      if (!(cause.getCause() instanceof IOException known) || known.getCause() instanceof Error) {
        LOG.error("{}: stopping after an unexpected error", name, failure);
      }
      halt("this replica has stopped: " + cause.getMessage(), cause);
    }
  }

  private static IOException explained(Throwable failure) {
    Throwable cause = failure;
    while ((cause instanceof CompletionException || cause instanceof UncheckedIOException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof DamageException) {
      return new IOException(
          cause.getMessage()
              + ". No other replicas have a quorum to rebuild it. Salvage what is left with 'curia backup --data', or restore a backup",
          cause);
    }
    return new IOException(
        cause instanceof IOException ? cause.getMessage() : cause.toString(), cause);
  }

  private void halt(String why, @Nullable Exception failure) {
    if (isHalted) {
      return;
    }
    isHalted = true;
    if (failure != null) {
      LOG.error("{}: {}", name, why);
    }
    List.of(syncWorker, fileWorker, witnessWorker).forEach(ThreadWorker::halt);
    links.close();
    new Thread(() -> release(why, failure), "curia-stop-" + name).start();
    if (node != null) {
      node.stop(why);
    }
  }

  private void release(String why, @Nullable Exception failure) {
    try {
      syncWorker.await();
      fileWorker.await();
      volume.close();
      if (witness != null) {
        witnessWorker.await();
        witness.close();
      }
    } catch (IOException | InterruptedException e) {
      LOG.warn("{}: could not close its files: {}", name, e.getMessage());
    }
    released.complete(true);
    if (failure == null) {
      stopped.complete(true);
    } else {
      stopped.completeExceptionally(failure);
    }
    ready.completeExceptionally(new UnavailableException(why));
  }

  /**
   * Finishes what is in flight, within 3 s, writes the state down, and stops. It must not be called
   * on the loop.
   */
  @Override
  public void close() {
    if (loop.inEventLoop()) {
      throw new IllegalStateException("a replica cannot be closed from its own loop");
    }
    callbacks.beforeWaiting();
    closeOnce();
    try {
      listenerThread.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void closeOnce() {
    if (loop.isShuttingDown()) {
      return;
    }
    turns.post(() -> {
      if (node != null) {
        intake.drain();
        node.drain();
        closeByMicros = SystemClock.INSTANCE.monotonicMicros() + DRAIN_MICROS;
      }
    });
    released.join();
    loop.submit(turns::wake).awaitUninterruptibly();
    // With no quiet period, Netty may end the loop before the pass that closes its channels.
    loop.parent().shutdownGracefully(100, 2_000, TimeUnit.MILLISECONDS).awaitUninterruptibly();
    intake.close();
    try {
      callbacks.finish();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Its stack is deep, since a command that overflows it stops every replica. Few pages are used.
   */
  private static final class LoopThread extends FastThreadLocalThread {
    private static final long STACK_BYTES = 64 << 20;

    LoopThread(Runnable task, String name) {
      super(null, task, "curia-loop-" + name, STACK_BYTES);
      setDaemon(false);
    }
  }

  private final class Inbound implements Links.Receiver {
    @Override
    public void receive(String from, byte[] bytes) {
      Frame frame = Frame.decode(bytes);
      turns.run(() -> node().receive(from, frame));
    }

    @Override
    public void hearing(String from) {
      node().hearing(from);
    }

    @Override
    public void disconnected(String from) {
      turns.run(() -> node().disconnected(from));
    }

    @Override
    public void warn(String text) {
      node().warn(text);
    }
  }
}
