package dev.curia.cli.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.curia.cli.terminal.Progress;
import dev.curia.replication.config.Address;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Drives one load from one event loop, while the calling thread keeps time. */
final class Run implements AutoCloseable {
  private static final int CONNECTING_AT_ONCE = 50;
  private static final int PATIENCE_SECONDS = 15;
  private static final long PROGRESS_GAP_NANOS = MILLISECONDS.toNanos(200);
  private static final long LEAST_PAUSE_NANOS = MICROSECONDS.toNanos(100);

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final Load load;
  private final List<Address> servers;
  private final List<Tally> tallies;
  private final List<Client> clients = new ArrayList<>();
  private long released;

  Run(Load load, List<Address> servers) {
    this.load = load;
    this.servers = servers.subList(0, Math.min(servers.size(), load.connections()));
    this.tallies = Stream.generate(Tally::new).limit(this.servers.size()).toList();
  }

  void connect(Target target, RunKeys keys) throws IOException {
    for (int index = 0; index < load.connections(); index++) {
      if (index >= CONNECTING_AT_ONCE) {
        awaitGreeting(index - CONNECTING_AT_ONCE);
      }
      Client client = new Client(index, load, keys, tallies.get(index % servers.size()));
      clients.add(client);
      target.dial(index % servers.size(), client, loop);
    }
    for (int index = 0; index < clients.size(); index++) {
      awaitGreeting(index);
    }
  }

  private void awaitGreeting(int index) throws IOException {
    try {
      clients.get(index).greeted.orTimeout(PATIENCE_SECONDS, SECONDS).join();
    } catch (CompletionException e) {
      String reason = requireNonNull(e.getCause()).getMessage();
      throw new IOException(
          "cannot open connection %d, to %s: %s"
              .formatted(
                  index + 1,
                  servers.get(index % servers.size()),
                  reason == null ? "no answer" : reason),
          e);
    }
  }

  /** Runs the load to its end, or until it is stopped, and waits for what is then in flight. */
  Report measure(BooleanSupplier stopped) {
    Schedule schedule = onLoop(this::start);
    CompletableFuture<?> drained =
        CompletableFuture.allOf(
            clients.stream().map(client -> client.drained).toArray(CompletableFuture[]::new));
    Duration cpuBefore = cpuTime();
    keepTime(schedule, () -> stopped.getAsBoolean() || drained.isDone());
    schedule.endNow();
    double cores = cpuTime().minus(cpuBefore).toNanos() / (double) schedule.nowNanos();
    loop.execute(() -> clients.forEach(Client::proceed));
    drained.copy().completeOnTimeout(null, PATIENCE_SECONDS, SECONDS).join();
    String silence = "no answer " + PATIENCE_SECONDS + " s after the end";
    loop.execute(() -> clients.forEach(client -> client.abandon(silence)));
    drained.join();
    return onLoop(() ->
        Report.of(
            load,
            schedule.measuredSeconds(),
            servers,
            tallies,
            clients.stream().mapToLong(Client::neverStarted).sum(),
            cores));
  }

  private Schedule start() {
    Schedule schedule = new Schedule(load);
    clients.forEach(client -> client.start(schedule));
    return schedule;
  }

  /** The loop's own timer counts in whole milliseconds, which would add to every latency. */
  private void keepTime(Schedule schedule, BooleanSupplier stopped) {
    try (Progress progress =
        new Progress("Measuring", NANOSECONDS.toSeconds(schedule.endNanos()))) {
      long nextShowNanos = 0;
      for (long now = 0; now < schedule.endNanos() && !stopped.getAsBoolean(); ) {
        if (now >= nextShowNanos) {
          nextShowNanos = now + PROGRESS_GAP_NANOS;
          show(progress, schedule, now);
        }
        long wakeNanos = Math.min(nextShowNanos, schedule.endNanos());
        if (load.isOpenLoop()) {
          long due = schedule.dueCount();
          loop.execute(() -> release(due));
          wakeNanos = Math.min(wakeNanos, schedule.dueNanos(due));
        }
        LockSupport.parkNanos(Math.max(LEAST_PAUSE_NANOS, wakeNanos - schedule.nowNanos()));
        now = schedule.nowNanos();
      }
    }
  }

  private void show(Progress progress, Schedule schedule, long now) {
    loop.execute(() -> {
      long completed = tallies.stream().mapToLong(tally -> tally.completed).sum();
      String note = String.format(Locale.ROOT, "%,d done", completed);
      progress.show(NANOSECONDS.toSeconds(now), schedule.isWarm(now) ? note : "warming up");
    });
  }

  /** Hands the operations that have come due to the connections in turn. */
  private void release(long due) {
    long first = released;
    while (released < due) {
      clientFor(released++).owe();
    }
    for (long next = first; next < Math.min(due, first + clients.size()); next++) {
      clientFor(next).proceed();
    }
  }

  private Client clientFor(long operation) {
    return clients.get((int) (operation % clients.size()));
  }

  private <T> T onLoop(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, loop).join();
  }

  private static Duration cpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 0, SECONDS).awaitUninterruptibly();
  }
}
