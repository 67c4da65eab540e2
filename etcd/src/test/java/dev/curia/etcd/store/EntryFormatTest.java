package dev.curia.etcd.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.curia.etcd.proto.Fact;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.server.LiveCodec;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Version 1 of the stored values. These bytes must stay readable. */
class EntryFormatTest {
  private final EntryCodec codec = new EntryCodec();

  private Entry read(String hex) {
    Entry entry = codec.decode(new Decoder(HexFormat.of().parseHex(hex)));
    LiveCodec.Assembly<Entry> assembly = codec.assemble();
    Stream.generate(codec.split(entry)::next).takeWhile(Objects::nonNull).forEach(assembly::add);
    Encoder again = new Encoder();
    codec.encode(assembly.finish(), again);
    assertThat(HexFormat.of().formatHex(again.toBytes())).isEqualTo(hex);
    return entry;
  }

  @Test
  void aBlockOfAPutAndADeletion() {
    List<Change> changes = ((Block) read("00016b05400302070176" + "00016b064100000000")).changes();

    assertThat(changes.getFirst().toMessage(true))
        .isEqualTo(
            KeyValue.newBuilder()
                .setKey(ByteString.copyFromUtf8("k"))
                .setModRevision(5)
                .setCreateRevision(3)
                .setVersion(2)
                .setLease(7)
                .setValue(ByteString.copyFromUtf8("v"))
                .build());
    assertThat(changes.getLast())
        .matches(change -> change.isDeletion() && change.revision == 6 && change.serial == 65);
  }

  @Test
  void aLease() {
    assertThat(((Entry.Other) read("0108" + "12060807103c1809")).fact().getLease())
        .isEqualTo(Fact.Lease.newBuilder().setId(7).setTtl(60).setDeadlineMicros(9).build());
  }
}
