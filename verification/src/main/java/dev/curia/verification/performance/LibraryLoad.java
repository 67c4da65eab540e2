package dev.curia.verification.performance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.verification.cluster.Ports;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Three processes that embed the library, with 1,024 writes in flight among them. They get the
 * server's JVM options.
 */
public final class LibraryLoad implements StateMachine<LibraryLoad.Put, byte[], Long> {
  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final int KEYS = 100_000;
  private static final int IN_FLIGHT = 1024;
  private static final int WARM_UP_MILLIS = 20_000;
  private static final int MEASURED_MILLIS = 4_000;
  private static final byte[] VALUE = new byte[100];

  private final boolean edits;

  private LibraryLoad(boolean edits) {
    this.edits = edits;
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Put(byte[] key, byte[] value) {
    static final Codec<Put> CODEC =
        Codec.of(
            (put, out) -> out.bytes(put.key).bytes(put.value),
            in -> new Put(in.bytes(), in.bytes()));
  }

  @Override
  public Keys keys(Put put) {
    return Keys.writing(Key.wrap(put.key()));
  }

  @Override
  public Long apply(Put put, State<byte[]> state) {
    byte[] stored = edits ? state.edit(Key.wrap(put.key())) : null;
    if (stored == null) {
      state.put(Key.wrap(put.key()), put.value());
    } else {
      System.arraycopy(put.value(), 0, stored, 0, stored.length);
    }
    return 0L;
  }

  /** Writes a second, when this many go in one call. */
  static double measure(int perCall, boolean edits) throws IOException {
    String members =
        NAMES.stream()
            .map(name -> name + "=127.0.0.1:" + Ports.free())
            .collect(Collectors.joining(","));
    List<Process> processes = new ArrayList<>();
    try (Scratch scratch = new Scratch()) {
      for (String name : NAMES) {
        processes.add(
            new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:MaxNewSize=32m",
                    "-XX:FreqInlineSize=100",
                    "-XX:InlineSmallCode=1000",
                    "-XX:+UseTransparentHugePages",
                    "-cp",
                    System.getProperty("java.class.path"),
                    LibraryLoad.class.getName(),
                    name,
                    members,
                    scratch.directory().resolve(name).toString(),
                    Integer.toString(perCall),
                    Boolean.toString(edits))
                .redirectError(scratch.directory().resolve(name + ".log").toFile())
                .start());
      }
      try {
        double sum = 0;
        for (Process process : processes) {
          sum += Double.parseDouble(process.inputReader(UTF_8).readLine());
        }
        return sum;
      } finally {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
      }
    }
  }

  /** Prints this replica's rate, and goes on writing until it is killed. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Replica<Put, byte[], Long> replica =
        Replica.builder(new LibraryLoad(Boolean.parseBoolean(args[4])))
            .codecs(Put.CODEC, Codec.BYTES, Codec.LONG)
            .cluster(args[0], args[1])
            .open(Path.of(args[2]));
    replica.ready().join();
    int perCall = Integer.parseInt(args[3]);
    Writer writer = new Writer(replica, perCall);
    for (int calls = Math.round((float) IN_FLIGHT / NAMES.size() / perCall); calls > 0; calls--) {
      writer.next();
    }
    Thread.sleep(WARM_UP_MILLIS);
    long before = writer.done.get();
    long start = System.nanoTime();
    Thread.sleep(MEASURED_MILLIS);
    System.out.println((writer.done.get() - before) * 1e9 / (System.nanoTime() - start));
  }

  private static final class Writer {
    private final Replica<Put, byte[], Long> replica;
    private final int perCall;
    private final AtomicLong done = new AtomicLong();

    Writer(Replica<Put, byte[], Long> replica, int perCall) {
      this.replica = replica;
      this.perCall = perCall;
    }

    void next() {
      CompletableFuture<?> call =
          perCall == 1
              ? replica.submit(randomPut())
              : replica.submitAll(Stream.generate(Writer::randomPut).limit(perCall).toList());
      var _ =
          call.thenRun(() -> {
            done.addAndGet(perCall);
            next();
          });
    }

    private static Put randomPut() {
      int number = ThreadLocalRandom.current().nextInt(KEYS);
      return new Put(ByteBuffer.allocate(16).putInt(number).array(), VALUE);
    }
  }
}
