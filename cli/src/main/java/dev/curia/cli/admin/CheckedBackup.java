package dev.curia.cli.admin;

import dev.curia.replication.Backup;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Passes a backup on, and fails at the latest when it is closed unless the backup was whole. */
final class CheckedBackup extends FilterOutputStream {
  private final OutputStream copy;
  private final FutureTask<Boolean> check;

  CheckedBackup(OutputStream out) throws IOException {
    super(out);
    Pipe pipe = Pipe.open();
    copy = Channels.newOutputStream(pipe.sink());
    check =
        new FutureTask<>(() -> {
          try (InputStream in = Channels.newInputStream(pipe.source())) {
            Backup.verify(in);
            return true;
          }
        });
    Thread.ofPlatform().daemon().start(check);
  }

  @Override
  public void write(int one) throws IOException {
    write(new byte[] {(byte) one}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    out.write(bytes, offset, length);
    try {
      copy.write(bytes, offset, length);
    } catch (IOException checkHasFailed) {
      awaitCheck();
      throw checkHasFailed;
    }
  }

  @Override
  public void close() throws IOException {
    copy.close();
    super.close();
    awaitCheck();
  }

  private void awaitCheck() throws IOException {
    try {
      check.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
  }
}
