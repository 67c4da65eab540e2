package dev.curia.verification.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.Header;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.LeasesResponse;
import dev.curia.etcd.proto.TimeToLiveResponse;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchEvent;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Seeded requests to an empty server, and all that it says: a line for each reply and each event.
 */
public final class EtcdTranscript {
  private static final int REQUESTS_PER_ROUND = 50;
  private static final int WATCHES_PER_ROUND = 3;

  private final EtcdClient client;
  private final Random random;
  private final RandomRequests requests;
  private final List<String> lines = new ArrayList<>();
  private long revision = 1;
  private long compacted;

  private record Watch(
      WatchCreateRequest request,
      EtcdClient.Sender<WatchRequest> stream,
      Responses<WatchResponse> responses) {}

  private EtcdTranscript(EtcdClient client, long seed) {
    this.client = client;
    random = new Random(seed);
    requests = new RandomRequests(random);
  }

  public static List<String> of(EtcdClient client, long seed, int rounds) {
    EtcdTranscript transcript = new EtcdTranscript(client, seed);
    IntStream.range(0, rounds).forEach(_ -> transcript.round());
    return transcript.lines;
  }

  /** No watch is open at a compaction, since it would race with it. */
  private void round() {
    List<Watch> watches = Stream.generate(this::watch).limit(WATCHES_PER_ROUND).toList();
    IntStream.range(0, REQUESTS_PER_ROUND).forEach(_ -> send(requests.next()));
    // Every watch hears of one of these two, and so knows when it has heard all.
    TxnRequest.Builder all = TxnRequest.newBuilder();
    RandomRequests.KEYS.forEach(
        key -> all.addSuccessBuilder().getRequestPutBuilder().setKey(RandomRequests.bytes(key)));
    send(new RandomRequests.Request<>(Methods.TXN, all.build()));
    send(
        new RandomRequests.Request<>(
            Methods.DELETE_RANGE,
            DeleteRangeRequest.newBuilder()
                .setKey(RandomRequests.bytes("a"))
                .setRangeEnd(RandomRequests.bytes("z"))
                .build()));
    watches.forEach(this::drain);
    var compaction = requests.compaction();
    if (send(compaction)) {
      compacted = compaction.message().getRevision();
    }
  }

  private Watch watch() {
    long start = random.nextInt(3) == 0 ? 0 : requests.someRevision();
    // etcd before 3.5.16 loses the deletions of the compacted revision itself.
    WatchCreateRequest request =
        requests
            .watch()
            .setStartRevision(start == compacted && start > 0 ? start + 1 : start)
            .build();
    Responses<WatchResponse> responses = new Responses<>();
    var stream = client.open(Methods.WATCH, responses);
    stream.send(WatchRequest.newBuilder().setCreateRequest(request).build());
    lines.add(json(request) + " -> " + json(responses.take()));
    return new Watch(request, stream, responses);
  }

  private void drain(Watch watch) {
    long last =
        watch.request.getFiltersList().contains(WatchCreateRequest.Filter.NODELETE)
            ? revision - 1
            : revision;
    lines.add("events of " + json(watch.request));
    for (long heard = 0; heard < last; ) {
      WatchResponse response = watch.responses.take();
      if (response.getCanceled()) {
        lines.add("compacted at " + response.getCompactRevision());
        break;
      }
      for (WatchEvent event : response.getEventsList()) {
        lines.add(json(event));
        heard = event.getKv().getModRevision();
      }
    }
    watch.stream.cancel();
  }

  /** Tells whether it succeeded. */
  private <Q extends Message> boolean send(RandomRequests.Request<Q> request) {
    String asked = request.method() + " " + json(request.message()) + " -> ";
    try {
      Message response = ask(request.method(), request.message());
      revision =
          Math.max(
              revision,
              ((Header) response.getField(response.getDescriptorForType().findFieldByNumber(1)))
                  .getRevision());
      requests.sawRevision(revision);
      lines.add(asked + json(comparable(response)));
      return true;
    } catch (EtcdException refusal) {
      // Of two mistakes in a transaction, etcd 3.4 may name another than later releases do.
      boolean mayHaveTwo =
          asked.matches(".*(\"revision\"|ignore).*")
              && asked.contains("requestPut")
              && (refusal.code == Code.OUT_OF_RANGE || refusal.text.endsWith("not found"));
      lines.add(asked + (mayHaveTwo ? "refused" : refusal.code + " " + refusal.text));
      return false;
    }
  }

  private <Q extends Message, R extends Message> R ask(Method<Q, R> method, Q request) {
    Responses<R> responses = new Responses<>();
    var call = client.open(method, responses);
    call.send(request);
    R response = responses.take();
    if (method.shape() != Method.Shape.UNARY) {
      call.cancel();
    }
    return response;
  }

  /** Leaves out the time, and orders that etcd leaves to chance. */
  private static Message comparable(Message response) {
    return switch (response) {
      case TimeToLiveResponse lease ->
          lease.toBuilder()
              .setTTL(Long.signum(lease.getTTL()))
              .clearKeys()
              .addAllKeys(
                  lease.getKeysList().stream()
                      .sorted(ByteString.unsignedLexicographicalComparator())
                      .toList())
              .build();
      case LeasesResponse all ->
          all.toBuilder()
              .clearLeases()
              .addAllLeases(
                  all.getLeasesList().stream()
                      .sorted(Comparator.comparingLong(LeaseId::getID))
                      .toList())
              .build();
      default -> response;
    };
  }

  /** Without what names the server. */
  private static String json(Message message) {
    try {
      return JsonFormat.printer()
          .omittingInsignificantWhitespace()
          .print(message)
          .replaceAll(",?\"(clusterId|memberId|raftTerm)\":\"\\d+\"", "")
          .replace("{,", "{");
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }
}
