package dev.curia.verification.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.etcd.EtcdServer;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.RangeResponse;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.service.Retention;
import dev.curia.verification.cluster.Curia;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactionTest extends EtcdFixture {
  @Override
  void configure(EtcdServer.Builder server) {
    server.retention(new Retention.Revisions(300));
  }

  private boolean canRead(long revision) {
    return client
        .call(Methods.RANGE, prefix("k").setRevision(revision).setCountOnly(true).build())
        .handle((_, failure) -> failure == null)
        .join();
  }

  @Test
  void onlyTheLatestRevisionsAreKept() throws IOException {
    Stream.generate(() -> client.call(Methods.PUT, putOf("k", "").build()))
        .limit(999)
        .toList()
        .forEach(CompletableFuture::join);
    Curia.patiently("a compaction").until(() -> !canRead(660));
    assertThat(canRead(700)).isTrue();
  }

  @Test
  void oldRevisionsGoByAge(@TempDir Path other) throws IOException {
    try (Embedded aging =
        new Embedded(
            other,
            HEAP_BYTES,
            server -> server.retention(new Retention.Age(Duration.ofMillis(500))))) {
      client = aging.connect();
      long old = put("k", "old");
      long latest = put("k", "new");
      Curia.patiently("a compaction").until(() -> !canRead(old));
      assertThat(canRead(latest)).isTrue();
    }
  }

  @Test
  void pagesOfAnOldRevisionCountWhatWasThereAndManySlicesAreFreed() throws IOException {
    long before = 0;
    for (int txn = 0; txn < 150; txn++) {
      TxnRequest.Builder puts = TxnRequest.newBuilder();
      for (int key = txn * 100; key < txn * 100 + 100; key++) {
        puts.addSuccessBuilder().setRequestPut(putOf("k%05d".formatted(key), ""));
      }
      before = client.ask(Methods.TXN, puts.build()).getHeader().getRevision();
    }
    deletePrefix("k140");
    put("k2", "");
    RangeResponse page =
        client.ask(
            Methods.RANGE,
            prefix("k").setKey(bytes("k13999")).setRevision(before).setLimit(2).build());
    assertThat(page.getKvsList())
        .extracting(kv -> kv.getKey().toStringUtf8())
        .containsExactly("k13999", "k14000");
    assertThat(page.getCount()).isEqualTo(1001);

    deletePrefix("k");
    compact(put("other", ""));
    assertThat(client.ask(Methods.STATUS, Empty.getDefaultInstance()).getDbSize())
        .isLessThan(1_000);
  }
}
