package dev.curia.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.redis.machine.RedisMachine;
import dev.curia.redis.machine.Unit;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.UnknownCommandException;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Every later release must read these files, so never write them anew. */
class StoredFormatTest {
  private final FakeCluster cluster = new FakeCluster();

  private static List<String> golden(String name) throws IOException {
    try (var in = StoredFormatTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .toList();
    }
  }

  private static Map<Key, String> goldenValues(String file) throws IOException {
    return golden(file).stream()
        .map(line -> line.split(" ", 2))
        .collect(
            Collectors.toMap(pair -> Key.wrap(HexFormat.of().parseHex(pair[0])), pair -> pair[1]));
  }

  @Test
  void aLogOfEveryKindOfStepLeadsToTheSameValues() throws IOException {
    golden("units-1.txt").forEach(cluster::replay);
    cluster.b.install(goldenValues("values-1.txt"));
    assertThat(cluster.a.dump()).hasSize(9).isEqualTo(cluster.b.dump());
  }

  @Test
  void everyKindOfValueIsRead() throws IOException {
    cluster.a.install(goldenValues("values-1.txt"));
    cluster.b.install(goldenValues("values-1.txt"));
    FakeClient client = cluster.a.connect();
    assertThat(client.call("get string", "expiretime string")).isEqualTo("$4 text :4000000000");
    assertThat(client.call("lrange list 0 -1")).isEqualTo("*2 $1 a $1 b");
    assertThat(client.call("hgetall hash")).isEqualTo("*2 $5 field $5 value");
    assertThat(client.call("smembers set")).isEqualTo("*2 $1 y $1 x");
    assertThat(client.call("zrange zset 0 -1 withscores")).isEqualTo("*4 $1 n $4 -inf $1 m $3 1.5");
    assertThat(client.callWords("get", "\u00FFescaped")).isEqualTo("$1 1");
    assertThat(client.call("evalsha e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0")).isEqualTo(":1");
    assertThat(client.call("config get notify*", "dbsize")).endsWith("$2 xE :6");
  }

  @Test
  void aLaterVersionIsRefusedByName() {
    byte[] later = {3, 1, 0};
    assertThatThrownBy(() -> Unit.CODEC.decode(new Decoder(later)))
        .hasMessageContaining("version 3");
    assertThatThrownBy(() -> RedisMachine.VALUE_CODEC.decode(new Decoder(later)))
        .hasMessageContaining("version 3");
  }

  @Test
  void aUnitWithAnUnknownCommandOrStepIsNeverSkipped() {
    for (String steps :
        List.of("*1\r\n$4\r\nXADD\r\n", "*2\r\n$6\r\nSCRIPT\r\n$3\r\nNEW\r\n", "Z\0")) {
      String unit = "0101" + HexFormat.of().formatHex(steps.getBytes(UTF_8));
      assertThatThrownBy(() -> cluster.replay(unit)).isInstanceOf(UnknownCommandException.class);
    }
    assertThatThrownBy(() -> Unit.CODEC.decode(new Decoder(new byte[] {1, 9})))
        .hasMessageContaining("unknown flags");
  }

  @Test
  void theUnitsOfVersionTwoStopWhereTheyFirstDid() throws IOException {
    golden("units-2.txt").forEach(cluster::replay);
    assertThat(cluster.a.connect().call("mget light heavy", "llen list", "exists late"))
        .isEqualTo("*2 $2 44 $1 1 :4 :0");
  }

  @Test
  void whatVersionTwoAddsLeadsToTheSameValuesAndIsRead() throws IOException {
    golden("callers-2.txt").forEach(cluster::replay);
    cluster.b.install(goldenValues("values-2.txt"));
    assertThat(cluster.a.dump()).isEqualTo(cluster.b.dump());
    assertThat(
            cluster
                .b
                .connect()
                .call(
                    "pubsub numsub news",
                    "auth app secret",
                    "select 3",
                    "xpending log g",
                    "hexpiretime h fields 2 a b",
                    "get no"))
        .isEqualTo(
            "*2 $4 news :1 +OK +OK *4 :1 $3 1-0 $3 1-0 *1 *2 $1 c $1 1 *2 :4000000000 :-1 -NOPERM No permissions to access a key");
  }
}
