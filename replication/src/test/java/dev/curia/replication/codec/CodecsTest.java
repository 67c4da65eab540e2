package dev.curia.replication.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.MalformedException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class CodecsTest {
  enum Colour {
    RED,
    GREEN
  }

  sealed interface Shape {}

  record Dot() implements Shape {}

  record Group(List<Shape> parts, Optional<Colour> colour) implements Shape {}

  enum Named implements Shape {
    ORIGIN
  }

  record Everything(
      boolean flag,
      byte small,
      short medium,
      char letter,
      int number,
      long large,
      float rough,
      double fine,
      Long boxed,
      String text,
      BigDecimal money,
      UUID id,
      Instant time,
      Duration span,
      LocalDate day,
      Key key,
      Map<String, Set<Integer>> index,
      Shape shape) {}

  record Before(String name) {}

  record After(String name, int age, Optional<String> note, List<String> tags, String nick) {}

  record Tags(Set<String> tags) {}

  record Holder(List<Thread> threads) {}

  private static final Everything SAMPLE =
      new Everything(
          true,
          (byte) -2,
          (short) -3,
          'é',
          4,
          -5,
          0.5f,
          -0.0,
          null,
          "żółw",
          new BigDecimal("-1.50"),
          new UUID(1, 2),
          Instant.ofEpochSecond(3, 4),
          Duration.ofMillis(-1),
          LocalDate.of(2027, 1, 6),
          Key.of("k"),
          Map.of("a", Set.of(1, 2), "b", Set.of()),
          new Group(List.of(new Dot(), Named.ORIGIN), Optional.of(Colour.GREEN)));

  private static <T> byte[] bytes(Class<T> type, T value) {
    Encoder out = new Encoder();
    Codecs.of(type).encode(value, out);
    return out.toBytes();
  }

  private static <T> T read(Class<T> type, byte[] bytes) {
    return Codecs.of(type).decode(new Decoder(bytes));
  }

  @Test
  void everyKindOfTypeIsReadBack() {
    assertThat(read(Everything.class, bytes(Everything.class, SAMPLE))).isEqualTo(SAMPLE);
  }

  /** Users' directories hold these bytes. */
  @Test
  void theBytesNeverChange() {
    assertThat(HexFormat.of().formatHex(bytes(Everything.class, SAMPLE)))
        .isEqualTo(
            "1201fefffffffd000000e900000004fffffffffffffffb3fe00000000000008000000000"
                + "000000000107c5bcc3b3c582770102ff6a00000002010000000000000001000000000000"
                + "00020100000000000000030000000401ffffffffffffffff3b8b87c00100000000000051"
                + "5801016b01020161020000000100000002016200010547726f757002010203446f740005"
                + "4e616d6564064f524947494e010105475245454e");
  }

  @Test
  void theOrderOfASetMakesNoDifference() {
    assertThat(bytes(Tags.class, new Tags(new LinkedHashSet<>(List.of("b", "a")))))
        .isEqualTo(bytes(Tags.class, new Tags(new LinkedHashSet<>(List.of("a", "b")))));
  }

  @Test
  void aRecordMayGainComponents() {
    byte[] old = bytes(Before.class, new Before("ann"));
    After upgraded = read(After.class, old);
    assertThat(upgraded).isEqualTo(new After("ann", 0, Optional.empty(), List.of(), null));
    assertThat(bytes(After.class, upgraded)).isEqualTo(old);
    byte[] newer = bytes(After.class, new After("ann", 7, Optional.empty(), List.of(), null));
    assertThatThrownBy(() -> read(Before.class, newer)).hasMessageContaining("a later release");
  }

  @Test
  void whatCannotBeStoredIsRefusedByName() {
    assertThatThrownBy(() -> Codecs.of(Holder.class))
        .hasMessageContainingAll("Holder.threads", "java.lang.Thread");
    Shape deep = new Dot();
    for (int depth = 0; depth < 10_000; depth++) {
      deep = new Group(List.of(deep), Optional.empty());
    }
    Shape tooDeep = deep;
    assertThatThrownBy(() -> bytes(Shape.class, tooDeep)).hasMessageContaining("nested 200 deep");
  }

  @Test
  void bytesThatAreCutShortAreMalformed() {
    byte[] whole = bytes(Everything.class, SAMPLE);
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> read(Everything.class, cut)).isInstanceOf(MalformedException.class);
    }
  }
}
