package dev.curia.replication.net;

import static dev.curia.replication.host.Waiting.until;
import static dev.curia.replication.net.WireTest.noise;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.host.Waiting;
import dev.curia.replication.time.SystemClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two real ends, and a bad network between them. */
class LinksTest {
  private Endpoint a;
  private Endpoint b;
  private Relay toA;
  private Relay toB;

  @BeforeEach
  void start() throws IOException {
    a = new Endpoint("a", "b");
    b = new Endpoint("b", "a");
    toA = new Relay(a.port);
    toB = new Relay(b.port);
  }

  @AfterEach
  void stop() throws IOException {
    a.close();
    b.close();
    toA.close();
    toB.close();
  }

  private void link() {
    a.dial(toB.port());
    a.awaitHeartbeats(1);
    b.awaitHeartbeats(1);
  }

  private void assertLinkedWithNoBreak() {
    a.awaitHeartbeats(3);
    b.awaitHeartbeats(3);
    assertThat(a.disconnections).hasValue(0);
    assertThat(b.disconnections).hasValue(0);
  }

  @Test
  void framesOfEverySizeKeepTheirOrder() {
    link();
    List<byte[]> frames =
        IntStream.of(0, 2, 65_535, 65_536, 65_537, 9, 131_072, 3 << 20, 5, 1 << 20, 4)
            .mapToObj(WireTest::noise)
            .toList();
    for (byte[] frame : frames) {
      a.send(frame, false);
      b.send(frame, false);
    }

    until("every frame", () -> a.frames.size() + b.frames.size() == 2 * frames.size());
    assertThat(Arrays.deepEquals(a.frames.toArray(), frames.toArray())).isTrue();
    assertThat(Arrays.deepEquals(b.frames.toArray(), frames.toArray())).isTrue();
    assertThat(a.version()).isEqualTo(2);
  }

  @Test
  void aLargeValueOnASlowLinkStarvesNoHeartbeat() {
    link();
    toB.bytesPerSecond = 2 << 20;
    // The kernel would take all of it at once.
    byte[] large = noise(2 << 20);
    a.send(large, false);
    a.send(noise(2), true);

    until("both frames", () -> b.frames.size() == 2);
    assertThat(b.frames.get(0).length).isEqualTo(2);
    assertThat(Arrays.equals(b.frames.get(1), large)).isTrue();
    assertLinkedWithNoBreak();
    assertThat(toB.accepted).hasValue(1);
  }

  @Test
  void aSilentLinkIsReplacedBeforeItIsGivenUp() {
    link();
    toB.cut();
    until("attempts that overlap", () -> toB.accepted.get() >= 3);
    assertThat(toB.ended).hasValue(0);
    toB.heal();

    assertLinkedWithNoBreak();
  }

  @Test
  void twoEndsThatBothRedialSettleOnOneLink() {
    link();
    b.dial(toA.port());
    toB.cut();
    toB.heal();

    assertLinkedWithNoBreak();
    until(
        "one link",
        () -> toA.accepted.get() + toB.accepted.get() - toA.ended.get() - toB.ended.get() == 1);
  }

  @Test
  void aThawCostsNoLink() {
    link();
    b.dial(toA.port());
    b.freeze();
    until("attempts", () -> toB.accepted.get() >= 3);
    b.thaw();

    assertLinkedWithNoBreak();
    until("one link", () -> toB.accepted.get() - toB.ended.get() == 1);
    assertThat(toA.accepted).hasValue(0);
  }

  @Test
  void aPauseOfTheLoopIsNoSilence() {
    link();
    a.run(() -> a.links.tick(SystemClock.INSTANCE.monotonicMicros() + 60_000_000));

    assertThat(a.version()).isEqualTo(2);
  }

  @Test
  void aSilentLinkIsGivenUpInTheEnd() {
    link();
    b.run(() -> {
      long now = SystemClock.INSTANCE.monotonicMicros();
      IntStream.rangeClosed(1, 41).forEach(step -> b.links.tick(now + step * 100_000L));
    });

    until("the disconnection", () -> b.disconnections.get() == 1);
  }

  @Test
  void aPeerThatKeepsRefusingIsStillTriedOften() throws IOException {
    try (ServerSocket refusing = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      refusing.setSoTimeout(Waiting.SECONDS * 1000);
      a.dial(refusing.getLocalPort());
      for (int attempt = 0; attempt < 12; attempt++) {
        refusing.accept().close();
      }

      until(
          "a pause that is shorter than a blank replica listens",
          () -> {
            refusing.accept().close();
            long began = System.nanoTime();
            refusing.accept().close();
            return System.nanoTime() - began < 200_000_000;
          });
    }
  }

  @Test
  void aPeerThatStopsIsReported() {
    link();
    b.close();

    until("the disconnection", () -> a.disconnections.get() == 1);
    assertThat(a.version()).isZero();
    assertThat(a.queuedMicros()).isZero();
  }
}
