package dev.curia.replication.host;

import dev.curia.diskpaxos.Agreement;
import dev.curia.diskpaxos.DiskStore;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.node.Platform;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Disk Paxos store as the witness. Each cluster has one agreement there. */
final class DiskWitness implements Platform.Witness {
  private static final Logger LOG = LoggerFactory.getLogger("curia");
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final List<String> disks;
  private final ThreadWorker worker;
  private @Nullable DiskStore store;
  private String lastFailure = "";

  private interface Question {
    long ask(DiskStore store) throws IOException, InterruptedException;
  }

  DiskWitness(List<String> disks, ThreadWorker worker) {
    this.disks = disks;
    this.worker = worker;
  }

  synchronized DiskStore connect() throws IOException, InterruptedException {
    if (store == null) {
      store = DiskStore.open(disks, TIMEOUT);
    }
    return store;
  }

  @Override
  public void probe(LongConsumer answer) {
    ask(
        open -> {
          open.agreed("curia-witness");
          return open.id().getLeastSignificantBits() >>> 1 | 1;
        },
        answer);
  }

  @Override
  public void agree(long storeId, long cluster, long epoch, long value, LongConsumer answer) {
    String name = "curia-cluster-" + Long.toHexString(cluster);
    ask(
        open -> {
          Agreement agreed = open.agree(name, epoch, new Encoder().int64(value).toBytes());
          // A later epoch means that the peer has gone on, and this replica will copy its state.
          return agreed.epoch() == epoch ? new Decoder(agreed.value()).int64() : OVERTAKEN;
        },
        answer);
  }

  private void ask(Question question, LongConsumer answer) {
    long[] result = {SILENT};
    worker.run(
        () -> {
          try {
            result[0] = question.ask(connect());
            lastFailure = "";
          } catch (IOException | InterruptedException e) {
            String failure = String.valueOf(e.getMessage());
            if (!failure.equals(lastFailure)) {
              LOG.warn("the witness failed: {}", failure);
            }
            lastFailure = failure;
          }
        },
        () -> answer.accept(result[0]));
  }

  synchronized void close() {
    if (store != null) {
      store.close();
    }
  }
}
