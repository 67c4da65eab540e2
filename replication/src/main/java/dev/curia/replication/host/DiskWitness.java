package dev.curia.replication.host;

import dev.curia.diskpaxos.Agreement;
import dev.curia.diskpaxos.DiskStore;
import dev.curia.diskpaxos.StoreSite;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.platform.Platform;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * A Disk Paxos store as the witness. Each cluster has one agreement there, and each name of a
 * replica one for its probes. Every question goes to the store that is at the place just then.
 */
final class DiskWitness implements Platform.Witness {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int PROBE_ATTEMPTS = 8;

  private final String name;
  private final List<String> disks;
  private final Platform.Worker worker;
  private final Logger log;

  /** Those who wait for the probe in hand. They share it, so none pile up at a frozen store. */
  private final List<LongConsumer> probers = new ArrayList<>();

  private @Nullable StoreSite site;

  // These belong to the worker.
  private long probeEpoch;
  private long probedId;
  private boolean failing;

  private interface Question {
    long ask(DiskStore store) throws IOException, InterruptedException;
  }

  DiskWitness(String name, List<String> disks, Platform.Worker worker, Logger log) {
    this.name = name;
    this.disks = disks;
    this.worker = worker;
    this.log = log;
  }

  synchronized DiskStore connect() throws IOException, InterruptedException {
    if (site == null) {
      site = new StoreSite(disks, TIMEOUT);
    }
    return site.current();
  }

  private static long idOf(DiskStore store) {
    return store.id().getLeastSignificantBits() >>> 1 | 1;
  }

  @Override
  public void probe(LongConsumer answer) {
    probers.add(answer);
    if (probers.size() == 1) {
      ask(this::write, this::answerProbers);
    }
  }

  private void answerProbers(long id) {
    List<LongConsumer> answers = List.copyOf(probers);
    probers.clear();
    answers.forEach(answer -> answer.accept(id));
  }

  /**
   * An epoch that an earlier incarnation or a namesake took is only read, which proves too little.
   */
  private long write(DiskStore store) throws IOException, InterruptedException {
    byte[] token = new Encoder().int64(ThreadLocalRandom.current().nextLong()).toBytes();
    for (int attempt = 0; attempt < PROBE_ATTEMPTS; attempt++) {
      Agreement agreed = store.agree("curia-probe-" + name, probeEpoch + 1, token);
      probeEpoch = agreed.epoch();
      if (Arrays.equals(agreed.value(), token)) {
        works(store);
        return idOf(store);
      }
    }
    throw new IOException("others keep writing to the agreement curia-probe-" + name);
  }

  @Override
  public void agree(long storeId, long cluster, long epoch, long value, LongConsumer answer) {
    String key = "curia-cluster-" + Long.toHexString(cluster);
    ask(
        store -> {
          if (idOf(store) != storeId) {
            return SILENT;
          }
          Agreement agreed = store.agree(key, epoch, new Encoder().int64(value).toBytes());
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
          } catch (IOException | InterruptedException | RuntimeException e) {
            // Whatever a damaged store throws, a healthy pair does not need it.
            fails(e);
          }
        },
        () -> answer.accept(result[0]));
  }

  private void works(DiskStore store) {
    if (probedId != 0 && probedId != idOf(store)) {
      log.warn("{}: the witness is now another store, {}", name, store.id());
    } else if (failing) {
      log.info("{}: the witness works again", name);
    }
    probedId = idOf(store);
    failing = false;
  }

  private void fails(Exception cause) {
    if (!failing) {
      String why = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
      log.warn("{}: the witness failed: {}", name, why);
    }
    failing = true;
  }

  synchronized void close() {
    if (site != null) {
      site.close();
    }
  }
}
