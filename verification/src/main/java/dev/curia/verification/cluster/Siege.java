package dev.curia.verification.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.verification.redis.CommandGenerator;
import dev.curia.verification.redis.Greed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Greedy clients against three replicas with small heaps. */
@Command(
    name = "siege",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Sends greedy requests to three replicas. Fails if one exits or logs an error, if a modest"
            + " client is refused or waits too long, or if the replicas differ, also after a restart.")
public final class Siege implements Callable<Integer> {
  private static final int CLIENTS = 6;
  private static final int CROWD = 40;
  private static final int MAX_BURST_BYTES = 6 << 20;
  private static final Duration ROUND = Duration.ofSeconds(30);

  /** A greedy client hangs up after this, since it may be blocked or have hours of work queued. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final String END = "end of the burst";

  @Option(names = "--seconds", description = "How long to run.")
  int seconds = 1800;

  @Option(names = "--seed", description = "Chooses the requests.")
  long seed = 1;

  @Option(names = "--heap", description = "That of each replica, in MiB.")
  int heapMiB = 128;

  @Option(
      names = "--max-wait",
      description = "The longest that a modest client may wait, in milliseconds.")
  long maxWaitMillis = 1000;

  /** On a machine that is shared, replicas that starve for a moment rightly suspect each other. */
  boolean hasMachineToItself = true;

  private final AtomicLong bursts = new AtomicLong();
  private final AtomicLong sentBytes = new AtomicLong();
  private final AtomicLong receivedBytes = new AtomicLong();
  private volatile boolean isOver;

  /** Exits with 0 if all went well. */
  public static void main(String[] args) {
    System.exit(new CommandLine(new Siege()).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path directory = Files.createTempDirectory("curia-siege");
    System.out.println("Data and logs: " + directory);
    try (var cluster = new ProcessCluster(directory, 3)) {
      List<String> faults = run(cluster);
      faults.forEach(System.out::println);
      System.out.println(faults.isEmpty() ? "The replicas held, and agree." : "FAILED");
      if (faults.isEmpty()) {
        cluster.servers().forEach(Server::wipe);
      }
      return faults.isEmpty() ? 0 : 1;
    }
  }

  /** Starts the cluster, besieges it, and returns what went wrong. */
  List<String> run(ProcessCluster cluster) throws InterruptedException {
    cluster.launched();
    cluster.servers().forEach(server -> server.heap(heapMiB));
    List<Server> servers = List.copyOf(cluster.start().servers());
    List<String> faults = new ArrayList<>();
    ScheduledExecutorService hangUps = Executors.newSingleThreadScheduledExecutor();
    ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
    try (Bystander bystander = new Bystander(servers)) {
      List<Future<?>> besiegers = new ArrayList<>();
      for (int client = 0; client < CLIENTS; client++) {
        Random random = new Random(seed * CLIENTS + client);
        besiegers.add(clients.submit(() -> besiege(servers, random, hangUps)));
      }
      watch(servers, bystander, faults);
      besiegers.stream()
          .filter(one -> one.state() == Future.State.FAILED)
          .forEach(one -> faults.add("a greedy client failed: " + one.exceptionNow()));
      bystander.failures().stream().filter(this::isFault).limit(10).forEach(faults::add);
    } finally {
      isOver = true;
      clients.shutdown();
      clients.awaitTermination(1, TimeUnit.MINUTES);
      hangUps.shutdownNow();
    }
    for (Server server : servers) {
      server
          .process()
          .output()
          .lines()
          .filter(line -> line.matches(".*( ERROR |Error|does not answer).*") && isFault(line))
          .limit(3)
          .forEach(line -> faults.add(server + " logged: " + line));
    }
    if (servers.stream().allMatch(Server::isAlive)) {
      compare(cluster, faults);
      servers.forEach(Server::kill);
      compare(cluster.start(), faults);
    }
    return faults;
  }

  private boolean isFault(String report) {
    return hasMachineToItself || !report.matches(".*(does not answer|CLUSTERDOWN).*");
  }

  private void watch(List<Server> servers, Bystander bystander, List<String> faults)
      throws InterruptedException {
    long longest = 0;
    for (long passed = 0; passed < seconds && servers.stream().allMatch(Server::isAlive); ) {
      long round = Math.min(ROUND.toSeconds(), seconds - passed);
      TimeUnit.SECONDS.sleep(round);
      passed += round;
      long wait = bystander.takeLongestWait().toMillis();
      longest = Math.max(longest, wait);
      System.out.printf(
          Locale.ROOT,
          "%5d s: %,d bursts, %,d MiB sent and %,d received; %,d modest requests, which waited up to %d ms%n",
          passed,
          bursts.get(),
          sentBytes.get() >> 20,
          receivedBytes.get() >> 20,
          bystander.requests(),
          wait);
    }
    servers.stream()
        .filter(server -> !server.isAlive())
        .forEach(dead -> faults.add(dead + " has exited"));
    if (longest > maxWaitMillis) {
      faults.add("a modest client waited " + longest + " ms");
    }
  }

  private static void compare(ProcessCluster cluster, List<String> faults) {
    Curia.Result result = cluster.curia("verify", "--server", cluster.server(0).address());
    if (result.status() != 0) {
      faults.add(result.output());
    }
  }

  private void besiege(List<Server> servers, Random random, ScheduledExecutorService hangUps) {
    Greed greed = new Greed(random, MAX_BURST_BYTES);
    while (!isOver) {
      ByteArrayOutputStream burst = new ByteArrayOutputStream();
      greed.next().forEach(words -> burst.writeBytes(CommandGenerator.encode(words)));
      // Some leave their replies unread, or stay subscribed, until they hang up.
      boolean reads = random.nextInt(16) > 0;
      if (reads) {
        burst.writeBytes(CommandGenerator.encode(List.of("reset")));
        burst.writeBytes(CommandGenerator.encode(List.of("echo", END)));
      }
      List<Socket> sockets = new ArrayList<>();
      int count = random.nextInt(12) == 0 ? Math.min(CROWD, 8 * MAX_BURST_BYTES / burst.size()) : 1;
      try {
        for (int i = 0; i < count; i++) {
          sockets.add(
              new Socket(
                  InetAddress.getLoopbackAddress(),
                  servers.get(random.nextInt(servers.size())).port()));
        }
        var _ = hangUps.schedule(() -> close(sockets), PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        exchange(sockets, burst, reads);
      } catch (IOException refused) {
        // The watch notices a replica that has gone.
        close(sockets);
      }
    }
  }

  private void exchange(List<Socket> sockets, ByteArrayOutputStream burst, boolean reads) {
    for (Socket socket : sockets) {
      try {
        burst.writeTo(socket.getOutputStream());
        sentBytes.addAndGet(burst.size());
        bursts.incrementAndGet();
      } catch (IOException dropped) {
        // That is one of the limits at work.
      }
    }
    if (reads) {
      sockets.forEach(this::readToEnd);
      close(sockets);
    }
  }

  private void readToEnd(Socket socket) {
    byte[] buffer = new byte[64 << 10];
    try {
      InputStream in = socket.getInputStream();
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        receivedBytes.addAndGet(count);
        int tail = Math.min(count, END.length() + 2);
        if (new String(buffer, count - tail, tail, ISO_8859_1).startsWith(END)) {
          return;
        }
      }
    } catch (IOException droppedOrHungUp) {
      // Either way the burst is over.
    }
  }

  private static void close(List<Socket> sockets) {
    for (Socket socket : sockets) {
      try {
        // A reset tells the server that no reply is wanted any more.
        socket.setSoLinger(true, 0);
        socket.close();
      } catch (IOException alreadyClosed) {
        // It has been hung up on.
      }
    }
  }
}
