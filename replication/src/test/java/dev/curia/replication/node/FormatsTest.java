package dev.curia.replication.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.Golden;
import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import dev.curia.replication.journal.EntryCodec;
import dev.curia.replication.log.Checksums;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.LogMark;
import dev.curia.replication.model.Member;
import dev.curia.replication.wire.Frame;
import dev.curia.replication.wire.PeerMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
  private static final Deps DEPS = Deps.of(3, 0, 700);
  private static final Body BODY =
      new Body(
          1_000_000,
          Footprint.of(new int[] {-5}, new int[] {1, 2}),
          new Batch(new byte[] {9, 8, 7}, 0, 3));
  private static final LogMark MARK = new LogMark(12, 13, 14, 1L << 40);
  private static final Decision DECISION = new Decision(4, 1_000_001, DEPS);

  private static final List<Message> MESSAGES =
      List.of(
          new Message.Propose(17, BODY, DEPS),
          new Message.Vote(17, 5, DEPS),
          new Message.Accept(17, 4, 5, DEPS, BODY),
          new Message.Accepted(17, 4, DEPS),
          new Message.Stable(17, DECISION, null),
          new Message.Prepare(17, 4),
          new Message.Promise(17, 4, 0, Times.NOOP, true, BODY),
          new Message.Nack(17, 7),
          new Message.Read(-3, Footprint.ALL),
          new Message.ReadOk(-3, DEPS),
          new Message.Progress(DEPS, Deps.EMPTY),
          new Message.Fetch(List.of(17L, 25L)),
          new Message.Fetched(),
          new Message.Forgotten(Horizon.start(6)));

  private static final List<PeerMessage> OTHER_SIGNALS =
      List.of(
          new PeerMessage.Heartbeat(
              1,
              2,
              3,
              4,
              5,
              6,
              new PeerMessage.EpochStatus(2, 17, 1, false, true, false, 25, true),
              MARK,
              9),
          new PeerMessage.PeerInfo(
              List.of("a", "b"),
              List.of(new Member("a", 5, "h:1")),
              1,
              2,
              true,
              "h:2",
              Status.Figures.NONE,
              new Version(2, 4),
              new Version(2, 3),
              false,
              new PeerMessage.Digest(2, 17, -6),
              new Capacity(40, 100)),
          new PeerMessage.Join(2),
          new PeerMessage.Dismissal(5, true),
          new PeerMessage.SnapshotRequest(8, 300),
          new PeerMessage.SnapshotPiece(8, 300, new byte[] {1, 2}));

  private static final List<Entry> ENTRIES =
      List.of(
          new Entry.Seen(17, BODY),
          new Entry.Voted(17, 5),
          new Entry.Promised(17, 4),
          new Entry.Accepted(17, 4, Times.NOOP),
          new Entry.Learned(17, DECISION),
          new Entry.Reserved(1024));

  final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aFrameOfEverySignalIsAsItsVersionFirstWroteIt(int version) throws IOException {
    byte[] golden = Golden.bytes("frame-" + version, () -> frame(version));
    assertThat(frame(version)).isEqualTo(golden);
    assertThat(Frame.decode(golden).toBytes()).isEqualTo(golden);
  }

  @Test
  void everyEntryOfVersionOneIsRead() throws IOException {
    assertThat(encode(decodeEntries(Golden.bytes("entries-1", () -> encode(ENTRIES)))))
        .isEqualTo(encode(ENTRIES));
  }

  @Test
  void aChangedFrameFailsItsChecksum() {
    for (int at = 0; at < frame().length; at++) {
      byte[] changed = frame();
      changed[at] ^= 1;
      assertThatThrownBy(() -> Frame.decode(changed)).hasMessageContaining("checksum");
    }
  }

  @Test
  void anyBytesGiveAFrameOrACleanError() {
    fuzz(
        frame(),
        bytes -> {
          Encoder sealed = new Encoder().int32(0).raw(bytes, 4, bytes.length - 4);
          Checksums.seal(sealed);
          return Frame.decode(sealed.toBytes()).toBytes();
        });
  }

  @Test
  void anyBytesGiveEntriesOrACleanError() {
    fuzz(encode(ENTRIES), bytes -> encode(decodeEntries(bytes)));
  }

  /** What is decoded is never much larger than its bytes, and both outcomes are common. */
  private void fuzz(byte[] valid, UnaryOperator<byte[]> decodeAndEncode) {
    int refused = 0;
    for (int round = 0; round < 50_000; round++) {
      int length = random.nextBoolean() ? valid.length : 4 + random.nextInt(valid.length + 20);
      byte[] mangled = Arrays.copyOf(valid, length);
      for (int changes = random.nextInt(6); changes >= 0; changes--) {
        mangled[random.nextInt(length)] = (byte) (random.nextBoolean() ? -1 : random.nextInt());
      }
      try {
        assertThat(decodeAndEncode.apply(mangled).length).isLessThanOrEqualTo(3 * length);
      } catch (MalformedException clean) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1_000, 49_000);
  }

  private static byte[] frame() {
    return frame(2);
  }

  private static byte[] frame(int version) {
    Stream<PeerMessage> ordering =
        MESSAGES.stream().map(message -> new PeerMessage.Ordering(2, message));
    return new Frame(version, 11, MARK, Stream.concat(ordering, OTHER_SIGNALS.stream()).toList())
        .toBytes();
  }

  private static byte[] encode(List<Entry> entries) {
    Encoder out = new Encoder();
    entries.forEach(entry -> EntryCodec.encode(entry, out));
    return out.toBytes();
  }

  private static List<Entry> decodeEntries(byte[] bytes) {
    List<Entry> entries = new ArrayList<>();
    for (Decoder in = new Decoder(bytes); in.remaining() > 0; ) {
      entries.add(EntryCodec.decode(in.int8(), in));
    }
    return entries;
  }
}
