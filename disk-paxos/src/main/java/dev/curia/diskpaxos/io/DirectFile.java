package dev.curia.diskpaxos.io;

import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.curia.base.Linux;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** A file whose reads and writes pass every cache, and whose writes are synced. */
record DirectFile(Closeable channel, Size size, Transfer reader, Transfer writer) {
  private static final OpenOption DIRECT = direct();

  private static final ExecutorService CALLING_THREAD =
      new ScheduledThreadPoolExecutor(0) {
        @Override
        public void execute(Runnable task) {
          task.run();
        }
      };

  interface Size {
    long bytes() throws IOException;
  }

  interface Transfer {
    int move(ByteBuffer bytes, long position) throws IOException;
  }

  static DirectFile open(Path path, OpenOption... more) throws IOException {
    Set<OpenOption> options = new HashSet<>(List.of(READ, WRITE, DSYNC, DIRECT));
    options.addAll(List.of(more));
    if (!Linux.IS_PRESENT) {
      FileChannel file = FileChannel.open(path, options);
      return new DirectFile(file, file::size, file::read, file::write);
    }
    // A FileChannel insists on whole blocks of the size that the file system reports, which for NFS
    // is 1 MiB. This channel leaves that to the kernel, but is direct only on Linux.
    var file = AsynchronousFileChannel.open(path, options, CALLING_THREAD);
    return new DirectFile(
        file,
        file::size,
        (bytes, position) -> outcome(file.read(bytes, position)),
        (bytes, position) -> outcome(file.write(bytes, position)));
  }

  private static int outcome(Future<Integer> done) throws IOException {
    if (done.state() == Future.State.FAILED) {
      throw done.exceptionNow() instanceof IOException e ? e : new IOException(done.exceptionNow());
    }
    return done.resultNow();
  }

  /** Naming this class of the JDK's in the source is a warning that cannot be suppressed. */
  private static OpenOption direct() {
    try {
      return (OpenOption)
          Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("direct I/O needs the module jdk.unsupported", e);
    }
  }
}
