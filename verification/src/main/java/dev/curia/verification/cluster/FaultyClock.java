package dev.curia.verification.cluster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.curia.verification.cluster.Preload.Control;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.time.Duration;

/** A replica's wall clock, moved by {@code clock-faults.c}. */
final class FaultyClock {
  private final ByteBuffer offset;

  /** Takes effect at the server's next start. */
  FaultyClock(Server server) throws IOException {
    Preload.into(server);
    try (var file = FileChannel.open(Control.CLOCK_OFFSET.of(server), CREATE, READ, WRITE)) {
      offset =
          file.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES).order(ByteOrder.nativeOrder());
    }
  }

  /** From now on the clock is this far ahead of the machine's, in whole seconds. */
  void setAhead(Duration error) {
    offset.putLong(0, error.toSeconds());
  }
}
