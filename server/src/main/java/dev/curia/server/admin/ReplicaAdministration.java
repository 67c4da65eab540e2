package dev.curia.server.admin;

import dev.curia.replication.Backup;
import dev.curia.replication.NettyLoop;
import dev.curia.replication.Replica;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.server.Completion;
import dev.curia.server.admin.Administration.Download;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the replica's futures, and its blocking reads of a backup, back to its loop. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class ReplicaAdministration implements Administration {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaAdministration.class);
  private static final int CHUNK_BYTES = 1 << 20;

  private final Replica<?, ?, ?> replica;

  public ReplicaAdministration(Replica<?, ?, ?> replica) {
    this.replica = replica;
  }

  @Override
  public void addMember(String name, String address, Completion<Status> completion) {
    relay(replica.addMember(name, address), completion);
  }

  @Override
  public void removeMember(String name, Completion<Status> completion) {
    relay(replica.removeMember(name), completion);
  }

  @Override
  public void backup(Completion<Download> completion) {
    relay(replica.backup().thenApply(BackupDownload::new), completion);
  }

  @Override
  public void verify(Completion<Verification> completion) {
    relay(replica.verify(), completion);
  }

  private <T> void relay(CompletableFuture<T> future, Completion<T> completion) {
    future.whenCompleteAsync(
        (result, failure) -> {
          if (failure == null) {
            completion.succeeded(result);
          } else {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            completion.failed(
                cause instanceof RuntimeException known ? known : new CompletionException(cause));
          }
        },
        NettyLoop.of(replica).eventLoop());
  }

  private final class BackupDownload implements Download {
    private final long size;
    private final InputStream bytes;

    BackupDownload(Backup backup) {
      size = backup.size();
      bytes = backup.stream();
    }

    @Override
    public long size() {
      return size;
    }

    @Override
    public void read(Completion<byte[]> completion) {
      relay(CompletableFuture.supplyAsync(this::readChunk, Thread::startVirtualThread), completion);
    }

    private byte[] readChunk() {
      try {
        return bytes.readNBytes(CHUNK_BYTES);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }

    /** Freeing a large file takes a while, so that too is kept off the loop. */
    @Override
    public void close() {
      CompletableFuture.runAsync(
          () -> {
            try {
              bytes.close();
            } catch (IOException failure) {
              LOG.warn("Could not close a backup: {}", failure.getMessage());
            }
          },
          Thread::startVirtualThread);
    }
  }
}
