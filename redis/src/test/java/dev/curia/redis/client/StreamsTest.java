package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamsTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient reader = cluster.a.connect();
  private final FakeClient writer = cluster.b.connect();

  @Test
  void idsRiseThoughTheClockIsBehindThem() {
    writer.call("xadd s 9000000000000-18446744073709551615 a 1");
    assertThat(reader.call("xadd s * a 2", "xtrim s maxlen 0", "xadd s * a 3"))
        .isEqualTo("$15 9000000000001-0 :2 $15 9000000000001-1");
  }

  @Test
  void everyReaderGetsWhatCameAfterItBeganToWait() {
    writer.call("xadd s 1 old 1");
    FakeClient second = cluster.a.connect();
    reader.send("xread block 0 streams t s $ $", "xlen s");
    second.send("xread count 1 block 0 streams s $");
    writer.call("xadd s 2 a 1", "xadd s 3 b 1");
    assertThat(reader.read())
        .isEqualTo("*1 *2 $1 s *2 *2 $3 2-0 *2 $1 a $1 1 *2 $3 3-0 *2 $1 b $1 1 :3");
    assertThat(second.read()).isEqualTo("*1 *2 $1 s *1 *2 $3 2-0 *2 $1 a $1 1");
  }

  @Test
  void anEntryWakesOneConsumerOfEachGroup() {
    writer.call("xgroup create s g $ mkstream", "xgroup create s h $");
    List<FakeClient> consumers = Stream.generate(cluster.a::connect).limit(20).toList();
    for (int i = 0; i < consumers.size(); i++) {
      consumers
          .get(i)
          .send("xreadgroup group " + (i < 10 ? "g" : "h") + " c" + i + " block 0 streams s >");
    }
    int before = cluster.orderedUnits;
    writer.call("xadd s 1 a 1");
    assertThat(cluster.orderedUnits - before).isEqualTo(3);
    assertThat(consumers)
        .filteredOn(one -> one.read().contains("1-0"))
        .containsExactly(consumers.get(0), consumers.get(10));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "del s",
        "xgroup destroy s g",
        "flushall",
        "set s 1",
        "pexpire s 1",
        "rename s t",
        "swapdb 0 1"
      })
  void aConsumerIsToldWhenItsGroupIsGone(String request) {
    writer.call("xgroup create s g $ mkstream");
    reader.send("xreadgroup group g c block 0 streams s >");
    writer.call(request);
    cluster.advance(Clients.TICK_MILLIS);
    assertThat(reader.read()).matches("-(NOGROUP|WRONGTYPE) .*");
  }

  @Test
  void anApproximateTrimRemovesWholeHundreds() {
    writer.call("eval 'for i = 1, 1000 do redis.call(\"xadd\", \"s\", i, \"a\", 1) end' 0");
    assertThat(
            writer.call(
                "xtrim s maxlen ~ 950", "xtrim s maxlen ~ 555", "xtrim s minid ~ 999 limit 150"))
        .isEqualTo(":0 :400 :100");
  }

  @Test
  void aWaitIsInItsOwnDatabase() {
    reader.send("select 3", "xread block 0 streams s $");
    writer.call("xadd s 1 a 1");
    assertThat(reader.read()).isEqualTo("+OK");
    writer.call("move s 3");
    assertThat(reader.read()).contains("1-0");
  }
}
