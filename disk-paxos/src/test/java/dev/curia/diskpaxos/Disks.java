package dev.curia.diskpaxos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Makes and damages stores for tests. */
final class Disks {
  static final int BLOCK = 4096;

  private Disks() {}

  static List<String> paths(Path directory, String... names) {
    return List.of(names).stream().map(name -> directory.resolve(name).toString()).toList();
  }

  static List<String> init(Path directory) throws Exception {
    List<String> disks = paths(directory, "a", "b", "c");
    DiskStore.init(disks);
    return disks;
  }

  static long firstCell(int register) {
    return (long) (Registers.firstBlock(register) + Registers.seats(register).gates()) * BLOCK;
  }

  static void overwrite(String disk, long offset, byte[] bytes) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(disk, "rwd")) {
      file.seek(offset);
      file.write(bytes);
    }
  }

  static void zero(String disk) throws IOException {
    overwrite(disk, 0, new byte[Registers.firstBlock(Registers.COUNT) * BLOCK]);
  }

  static List<String> problems(List<String> disks) throws Exception {
    return DiskStore.status(disks).disks().stream().map(it -> it.problem().orElse("ok")).toList();
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  static <T> List<T> inParallel(int threads, IntFunction<Callable<T>> work) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : pool.invokeAll(IntStream.range(0, threads).mapToObj(work).toList())) {
        results.add(result.get());
      }
      return results;
    } finally {
      pool.shutdownNow();
    }
  }
}
