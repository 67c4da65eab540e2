package dev.curia.verification.performance;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** What the disk gives each of three writers that sync after every MiB. */
final class RawDisk {
  private static final int WRITERS = 3;
  private static final int SECONDS = 3;

  /** A log reuses its files, and so does this. */
  private static final int FILE_MIB = 128;

  private RawDisk() {}

  static double mebibytesPerSecond() throws IOException {
    try (Scratch scratch = new Scratch();
        ExecutorService threads = Executors.newFixedThreadPool(WRITERS)) {
      List<CompletableFuture<Integer>> writers =
          IntStream.range(0, WRITERS)
              .mapToObj(i ->
                  CompletableFuture.supplyAsync(
                      () -> write(scratch.directory().resolve("" + i)), threads))
              .toList();
      return writers.stream().mapToInt(CompletableFuture::join).average().orElseThrow() / SECONDS;
    }
  }

  private static int write(Path path) {
    ByteBuffer mebibyte = ByteBuffer.allocateDirect(1 << 20);
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      int count = 0;
      for (long end = System.nanoTime() + SECONDS * 1_000_000_000L;
          System.nanoTime() < end;
          count++) {
        file.write(mebibyte.clear(), (long) (count % FILE_MIB) << 20);
        file.force(false);
      }
      return count;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
