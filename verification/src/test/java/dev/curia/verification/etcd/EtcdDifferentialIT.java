package dev.curia.verification.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RangeResponse;
import dev.curia.etcd.proto.TimeToLiveRequest;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.verification.cluster.Curia;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds Curia's replies, revisions and events against those of the {@code etcd} on the path. */
@Tag("patient")
class EtcdDifferentialIT {
  @TempDir Path directory;

  @Test
  void randomRequestsGetTheSameReplies() throws Exception {
    for (long seed = 2; seed < 2 + 2L * Integer.getInteger("curia.scale", 1); seed++) {
      try (RealEtcd etcd = new RealEtcd(directory.resolve("etcd" + seed));
          Embedded curia = new Embedded(directory.resolve("curia" + seed))) {
        RecordedEtcdTest.assertSame(
            EtcdTranscript.of(curia.connect(), seed, 50),
            EtcdTranscript.of(etcd.connect(), seed, 50));
      }
    }
  }

  @Test
  void theRecordedRepliesAreThoseOfEtcd() throws Exception {
    try (RealEtcd etcd = new RealEtcd(directory)) {
      List<String> real =
          EtcdTranscript.of(etcd.connect(), RecordedEtcdTest.SEED, RecordedEtcdTest.ROUNDS);
      if (Boolean.getBoolean("curia.recordReplies")) {
        try (OutputStream out =
            new GZIPOutputStream(Files.newOutputStream(RecordedEtcdTest.FILE))) {
          out.write(String.join("\n", real).getBytes(UTF_8));
        }
      }
      RecordedEtcdTest.assertSame(RecordedEtcdTest.recorded(), real);
    }
  }

  @Test
  void keysMoveInAndOutWithTheirRevisionsAndLeases() throws Exception {
    try (RealEtcd first = new RealEtcd(directory.resolve("first"));
        Embedded curia = new Embedded(directory.resolve("curia"))) {
      EtcdClient source = first.connect();
      long lease =
          source.ask(Methods.GRANT, LeaseGrantRequest.newBuilder().setTTL(3600).build()).getID();
      for (int txn = 0; txn < 200; txn++) {
        TxnRequest.Builder puts = TxnRequest.newBuilder();
        for (int i = 0; i < 100; i++) {
          puts.addSuccessBuilder()
              .getRequestPutBuilder()
              .setKey(ByteString.copyFromUtf8("/registry/" + (txn * 100 + i) % 15_000))
              .setValue(ByteString.copyFrom(new byte[txn == 70 ? 9_000 : txn]))
              .setLease(i % 7 == 0 ? lease : 0);
        }
        source.ask(Methods.TXN, puts.build());
      }
      RangeResponse original = everything(source);

      assertThat(run("import", "--server", curia.address(), "http://" + first.address()))
          .contains("Imported 15,000 keys and 1 lease,");
      assertHolds(curia.connect(), original, lease);
      assertThat(run("import", "--server", curia.address(), "http://" + first.address()))
          .contains("give --replace");

      Path snapshot = directory.resolve("snapshot.db");
      assertThat(run("export", "--server", curia.address(), "" + snapshot))
          .contains("Wrote 15,000 keys");
      try (RealEtcd second = RealEtcd.restored(snapshot, directory.resolve("second"))) {
        assertHolds(second.connect(), original, lease);
        second.connect().ask(Methods.REVOKE, LeaseId.newBuilder().setID(lease).build());
        assertThat(everything(second.connect()).getCount()).isEqualTo(15_000 / 100 * 85);
      }
    }
  }

  private String run(String... arguments) {
    return Curia.start(directory.resolve("curia.log"), arguments).awaitExit().output();
  }

  private static RangeResponse everything(EtcdClient client) throws IOException {
    return client.ask(
        Methods.RANGE,
        RangeRequest.newBuilder()
            .setKey(ByteString.copyFromUtf8("/"))
            .setRangeEnd(ByteString.copyFromUtf8("0"))
            .build());
  }

  private static void assertHolds(EtcdClient client, RangeResponse original, long lease)
      throws IOException {
    RangeResponse copy = everything(client);
    assertThat(copy.getKvsList().equals(original.getKvsList())).as("the same keys").isTrue();
    assertThat(copy.getHeader().getRevision()).isGreaterThan(original.getHeader().getRevision());
    assertThat(
            client
                .ask(
                    Methods.TIME_TO_LIVE,
                    TimeToLiveRequest.newBuilder().setID(lease).setKeys(true).build())
                .getKeysCount())
        .isEqualTo(15_000 / 100 * 15);
  }
}
