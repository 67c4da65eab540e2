package dev.curia.etcd.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.SnapshotLease;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a source as a snapshot of etcd's: a bbolt database, and its SHA-256. */
public final class EtcdExport {
  private EtcdExport() {}

  /** Gives the number of keys, which it also tells the listener now and then. */
  public static long write(Source source, OutputStream out, LongConsumer progress)
      throws IOException {
    List<KeyValue> all = new ArrayList<>();
    source.read(page -> {
      all.addAll(page);
      progress.accept(all.size());
    });
    all.sort(Comparator.comparingLong(KeyValue::getModRevision));

    BoltFile file = new BoltFile();
    file.addBucket(
        "key",
        IntStream.range(0, all.size())
            .mapToObj(index ->
                new BoltFile.Element(
                    revision(all.get(index).getModRevision(), index), all.get(index).toByteArray()))
            .iterator());
    file.addBucket(
        "lease",
        source.leases.entrySet().stream()
            .sorted(Map.Entry.comparingByKey(Long::compareUnsigned))
            .map(lease -> leaseOf(lease.getKey(), lease.getValue()))
            .iterator());
    // As at an import, all history counts as compacted, and no watcher misses a deletion unawares.
    byte[] compacted = revision(source.revision + 1, 0);
    file.addBucket(
        "meta",
        Stream.of("finishedCompactRev", "scheduledCompactRev")
            .map(name -> new BoltFile.Element(name.getBytes(UTF_8), compacted))
            .iterator());
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      file.writeTo(new DigestOutputStream(out, digest));
      out.write(digest.digest());
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
    return all.size();
  }

  private static byte[] revision(long main, long place) {
    return ByteBuffer.allocate(17).putLong(main).put((byte) '_').putLong(place).array();
  }

  private static BoltFile.Element leaseOf(long id, long ttl) {
    return new BoltFile.Element(
        ByteBuffer.allocate(Long.BYTES).putLong(id).array(),
        SnapshotLease.newBuilder().setId(id).setTtl(ttl).build().toByteArray());
  }
}
