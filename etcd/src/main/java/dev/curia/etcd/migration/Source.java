package dev.curia.etcd.migration;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RangeResponse;
import dev.curia.etcd.proto.TimeToLiveRequest;
import dev.curia.etcd.proto.TimeToLiveResponse;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** All the keys and leases of a server as they were at one revision, read through etcd's API. */
public final class Source {
  private static final ByteString ZERO = ByteString.copyFrom(new byte[1]);

  /** etcd counts the whole range for each page, so pages grow until they are about this large. */
  private static final int PAGE_BYTES = 8 << 20;

  private static final int FIRST_PAGE_KEYS = 16;
  private static final int MAX_PAGE_KEYS = 20_000;

  private final EtcdClient client;
  public final long revision;
  public final long keys;

  /** Each lease's TTL, by its id. */
  public final SortedMap<Long, Long> leases = new TreeMap<>();

  /** Hears of each page. */
  public interface Sink {
    void accept(List<KeyValue> page) throws IOException;
  }

  public Source(EtcdClient client) throws IOException {
    this.client = client;
    RangeResponse all = client.ask(Methods.RANGE, from(ZERO).setCountOnly(true).build());
    revision = all.getHeader().getRevision();
    keys = all.getCount();
    List<LeaseId> ids = client.ask(Methods.LEASES, Empty.getDefaultInstance()).getLeasesList();
    for (int first = 0; first < ids.size(); first += MAX_PAGE_KEYS / 100) {
      var answers =
          ids.stream()
              .skip(first)
              .limit(MAX_PAGE_KEYS / 100)
              .map(id ->
                  client.call(
                      Methods.TIME_TO_LIVE,
                      TimeToLiveRequest.newBuilder().setID(id.getID()).build()))
              .toList();
      for (CompletableFuture<TimeToLiveResponse> answer : answers) {
        TimeToLiveResponse lease = client.await(answer);
        if (lease.getGrantedTTL() > 0) {
          leases.put(lease.getID(), lease.getGrantedTTL());
        }
      }
    }
  }

  private static RangeRequest.Builder from(ByteString key) {
    return RangeRequest.newBuilder().setKey(key).setRangeEnd(ZERO);
  }

  /** Gives the keys in order, without those whose lease has ended since the revision. */
  public void read(Sink sink) throws IOException {
    ByteString next = ZERO;
    for (long limit = FIRST_PAGE_KEYS; ; ) {
      RangeResponse page =
          client.ask(Methods.RANGE, from(next).setRevision(revision).setLimit(limit).build());
      sink.accept(
          page.getKvsList().stream()
              .filter(kv -> kv.getLease() == 0 || leases.containsKey(kv.getLease()))
              .toList());
      if (!page.getMore()) {
        return;
      }
      next = page.getKvsList().getLast().getKey().concat(ZERO);
      limit =
          Math.clamp(
              Math.min(2 * limit, limit * PAGE_BYTES / page.getSerializedSize()), 1, MAX_PAGE_KEYS);
    }
  }

  /** Whether anything has been written since the revision. */
  public boolean hasMoved() throws IOException {
    return client
            .ask(Methods.RANGE, RangeRequest.newBuilder().setKey(ZERO).build())
            .getHeader()
            .getRevision()
        != revision;
  }
}
