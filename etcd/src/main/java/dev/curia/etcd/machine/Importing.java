package dev.curia.etcd.machine;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.proto.Fact;
import dev.curia.etcd.proto.ImportRequest;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Leases;
import dev.curia.replication.machine.State;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/** The steps of an import, which keeps the revisions that keys had in their source. */
record Importing(Data data, State<Entry> state) {
  /** Far above any real revision, and far below an overflow. */
  private static final long MAX_REVISION = 1L << 60;

  /**
   * Empties the store but for its users, and fills the new indexes. The revision goes past both the
   * source's and its own, and all before counts as compacted. So a watcher from either side must
   * read the keys again, and misses nothing unawares.
   */
  void begin(ImportRequest request, Data next) {
    History history = data.history();
    if (!request.getReplace() && !history.isImporting() && history.liveKeys() > 0) {
      throw Code.FAILED_PRECONDITION.because(
          "the cluster already has keys; give --replace to delete them first");
    }
    require(request.getRevision() < MAX_REVISION, "its revision is too large");
    state.clear();
    next.ledger().use(state);
    for (Fact.Builder fact : data.users().facts()) {
      next.ledger().put(fact);
      next.users().index(fact.build());
    }
    next.history().beginImport(Math.max(request.getRevision(), history.revision()) + 1);
  }

  void add(ImportRequest request) {
    History history = data.history();
    require(history.isImporting(), "it has not begun");
    Set<Long> leases = new HashSet<>();
    for (LeaseGrantRequest lease : request.getLeasesList()) {
      require(
          lease.getID() != 0
              && leases.add(lease.getID())
              && data.leases().get(lease.getID()) == null,
          "a lease comes twice");
    }
    long bytes = leases.size() * Leases.heapBytes();
    Set<ByteString> keys = new TreeSet<>(ByteString.unsignedLexicographicalComparator());
    for (KeyValue kv : request.getKvsList()) {
      require(
          keys.add(kv.getKey()) && history.latest(kv.getKey().toByteArray()) == null,
          "a key comes twice");
      require(
          !kv.getKey().isEmpty() && kv.getVersion() > 0 && kv.getModRevision() < history.revision(),
          "a key's revisions make no sense");
      require(
          kv.getLease() == 0 || data.leases().get(kv.getLease()) != null,
          "a key's lease is missing");
      bytes += History.bytesForPut(kv.getKey().size(), kv.getValue().size());
    }
    data.ledger().requireRoom(bytes);
    request
        .getLeasesList()
        .forEach(lease -> data.leases().grant(lease.getID(), lease.getTTL(), state.latestMicros()));
    request.getKvsList().forEach(history::adopt);
    if (request.getLast()) {
      history.endImport();
    }
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw Code.FAILED_PRECONDITION.because("the import cannot go on, since " + problem);
    }
  }
}
