package dev.curia.etcd.migration;

import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.ImportRequest;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.LeaseGrantRequest;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/** Copies a source into a cluster, with its keys' revisions and its leases. */
public final class EtcdImport {
  /** Small, since a replica with a small heap takes only small requests. */
  private static final int STEP_BYTES = 256 << 10;

  private final EtcdClient target;
  private final ImportRequest.Builder step = ImportRequest.newBuilder();
  private CompletableFuture<?> inFlight = CompletableFuture.completedFuture(true);
  private int stepBytes;
  private long keys;

  private EtcdImport(EtcdClient target) {
    this.target = target;
  }

  /** Gives the number of keys, which it also tells the listener now and then. */
  public static long copy(Source source, EtcdClient target, boolean replaces, LongConsumer progress)
      throws IOException {
    target.ask(
        Methods.CURIA_IMPORT,
        ImportRequest.newBuilder().setRevision(source.revision).setReplace(replaces).build());
    try {
      return new EtcdImport(target).send(source, progress);
    } catch (IOException e) {
      throw new IOException(
          "the import stopped part of the way: "
              + e.getMessage()
              + ". The cluster serves no keys until it is run again",
          e);
    }
  }

  private long send(Source source, LongConsumer progress) throws IOException {
    for (Map.Entry<Long, Long> lease : source.leases.entrySet()) {
      makeRoom(2 * Long.BYTES);
      step.addLeases(LeaseGrantRequest.newBuilder().setID(lease.getKey()).setTTL(lease.getValue()));
    }
    // A step's keys may use only the leases of earlier steps.
    flush();
    source.read(page -> {
      for (KeyValue kv : page) {
        makeRoom(kv.getSerializedSize());
        step.addKvs(kv);
      }
      keys += page.size();
      progress.accept(keys);
    });
    step.setLast(true);
    flush();
    target.await(inFlight);
    return keys;
  }

  private void makeRoom(int bytes) throws IOException {
    if (stepBytes > 0 && stepBytes + bytes > STEP_BYTES) {
      flush();
    }
    stepBytes += bytes;
  }

  /** Commands in flight together may run in any order, so each waits for the one before. */
  private void flush() throws IOException {
    target.await(inFlight);
    inFlight = target.call(Methods.CURIA_IMPORT, step.build());
    step.clear();
    stepBytes = 0;
  }
}
