package dev.curia.redis.rdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.Value;
import dev.curia.redis.data.ValueCodec;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PayloadTest {
  /** What Redis 7.2 dumped for a value of each type. */
  private static final List<String> DUMPS =
      List.of(
          "00c30a3c02616261e02e010161620b00d2c96e9853f02cfd",
          "10121200000004008161020101816202817802ff0b0011d8f1182448ec96",
          "0b0e0200000003000000010002000a000b0056eb0d1ca2432ad4",
          "1115150000000400816202dffe0281610283312e3504ff0b0005ea2085ce4f62d4",
          "1201020f0f00000003008161020701ded402ff0b007142fe8ca8a44590",
          "15011000000000000000010000000000000001c3373c073c0000001800020140000781610200010201002001040101040103200503dfff0202200a4016600a0c816202030181630280010801ff02030001010200030101670200020200000000000000010000000000000001e8030000000000000200000000000000020000000000000000e80300000000000002010178d98957faa2010000d98957faa20100000200000000000000010000000000000001000000000000000200000000000000000b00d242d82ee748a538");

  private final Budget budget = new Budget();
  private final Keyspace keyspace = new Keyspace(budget);

  @Test
  void aValueIsDumpedAsItWasRestored() {
    for (String dump : DUMPS) {
      byte[] first = Payload.of(read(HexFormat.of().parseHex(dump)), budget).toBytes();
      assertThat(Payload.of(read(first), budget).toBytes()).isEqualTo(first);
    }
  }

  @Test
  void damageWithARightChecksumGivesAnErrorOrASoundValue() {
    Random random = new Random(1);
    int accepted = 0;
    for (int round = 0; round < 60_000; round++) {
      byte[] bytes = HexFormat.of().parseHex(DUMPS.get(round % DUMPS.size()));
      int end = bytes.length - Long.BYTES;
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        bytes[random.nextInt(end)] = (byte) random.nextInt(random.nextBoolean() ? 32 : 256);
      }
      ByteBuffer.wrap(bytes)
          .order(ByteOrder.LITTLE_ENDIAN)
          .putLong(end, Format.CHECKSUM.calculateCRC(bytes, 0, end));
      budget.start(() -> {});
      budget.allow(Cost.MILLISECOND, 1 << 20);
      try {
        Value value = read(bytes);
        Encoder stored = new Encoder();
        new ValueCodec().encode(value, stored);
        assertThat(new ValueCodec().decode(new Decoder(stored.toBytes())).heapBytes())
            .isEqualTo(value.heapBytes());
        accepted++;
      } catch (ErrorReply refused) {
        assertThat(refused.text()).matches("ERR (Bad data format|DUMP payload).*");
      }
    }
    assertThat(accepted).isBetween(1_000, 50_000);
  }

  private Value read(byte[] bytes) {
    return Payload.read(bytes, 0, bytes.length, keyspace);
  }
}
