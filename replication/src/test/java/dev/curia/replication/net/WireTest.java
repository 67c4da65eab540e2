package dev.curia.replication.net;

import static dev.curia.replication.host.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytes of each version, as a peer of another release sees them. */
public class WireTest {
  private Endpoint a;

  public static byte[] noise(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  @BeforeEach
  void start() throws IOException {
    a = new Endpoint("a", "b");
    a.beating = false;
  }

  @AfterEach
  void stop() {
    a.close();
  }

  private RawPeer linked(int version) throws IOException {
    RawPeer b = RawPeer.dial(a, 1, version);
    assertThat(b.read()).isEqualTo(RawPeer.hello(1, 2, "a", "b"));
    assertThat(a.version()).isEqualTo(Math.min(version, 2));
    return b;
  }

  @Test
  void theFirstReleaseGetsWholeFramesWithUrgentOnesBetween() throws IOException {
    try (RawPeer b = linked(1)) {
      byte[] large = noise(24 << 20);
      a.send(large, false);
      a.send(noise(2), false);
      a.send(noise(3), true);
      assertThat(a.queuedMicros()).isPositive();

      assertThat(Arrays.equals(b.read(), large)).isTrue();
      assertThat(b.read()).isEqualTo(noise(3));
      assertThat(b.read()).isEqualTo(noise(2));
      assertThat(a.queuedMicros()).isZero();

      b.write(noise(200_000));
      until("the frame", () -> !a.frames.isEmpty());
      assertThat(a.frames).containsExactly(noise(200_000));
    }
  }

  @Test
  void theFirstReleaseIsDialedWithNoConfirmation() throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      a.dial(listener.getLocalPort());
      try (RawPeer b = new RawPeer(listener.accept())) {
        assertThat(b.read()).isEqualTo(RawPeer.hello(1, 2, "a", "b"));
        b.write(RawPeer.hello(1, 1, "b", "a"));
        until("the link", () -> a.version() == 1);
        a.send(noise(5), false);

        assertThat(b.read()).isEqualTo(noise(5));
      }
    }
  }

  @Test
  void aRequiredVersionClosesAndRefusesOlderLinks() throws IOException {
    try (RawPeer b = linked(1)) {
      a.run(() -> a.links.require(2));
      a.run(() -> a.links.require(1));

      assertThat(a.version()).isZero();
      assertThat(b.in.read()).isNegative();
    }
    try (RawPeer b = RawPeer.dial(a, 1, 1)) {
      assertThat(b.read()).isEqualTo(RawPeer.hello(2, 2, "a", "b"));
      until("the warning", () -> !a.warnings.isEmpty());
      assertThat(a.warnings.get(0))
          .endsWith("'b' runs an older release than the cluster, and must be upgraded");
      assertThat(b.in.read()).isNegative();
    }
  }

  @Test
  void aLaterReleaseIsLinkedOnlyIfItSpeaksAKnownVersion() throws IOException {
    try (RawPeer b = RawPeer.dial(a, 3, 3)) {
      b.read();
      assertThat(b.in.read()).isNegative();
      assertThat(a.warnings).singleElement().asString().endsWith("upgrade this replica");
    }
    linked(3).close();
  }

  @Test
  void piecesWaitForReceiptsAndUrgentFramesDoNot() throws IOException {
    try (RawPeer b = linked(2)) {
      byte[] large = noise(8 * 65_536 + 7);
      a.send(large, false);
      a.send(noise(2), false);
      for (int at = 0; at < 8 * 65_536; at += 65_536) {
        assertThat(b.in.readInt()).isEqualTo(at - large.length);
        assertThat(b.in.readNBytes(65_536)).isEqualTo(Arrays.copyOfRange(large, at, at + 65_536));
      }
      a.send(noise(3), true);
      assertThat(b.read()).isEqualTo(noise(3));
      assertThat(a.queuedMicros()).isPositive();

      b.out.writeInt(Integer.MIN_VALUE + 8);
      assertThat(b.in.readInt()).isEqualTo(-7);
      b.in.skipNBytes(7);
      assertThat(b.read()).isEqualTo(noise(2));
      assertThat(a.queuedMicros()).isZero();
    }
  }

  @Test
  void aPieceIsConfirmedAndShowsThatItsSenderLives() throws IOException {
    try (RawPeer b = linked(2)) {
      byte[] large = noise(65_536 + 7);
      b.out.writeInt(-large.length);
      b.out.write(large, 0, 65_536);
      assertThat(b.in.readInt()).isEqualTo(Integer.MIN_VALUE + 1);
      until("a sign of life", () -> a.hearings.get() > 0);

      b.write(noise(3));
      b.out.writeInt(-7);
      b.out.write(large, 65_536, 7);
      until("both frames", () -> a.frames.size() == 2);
      assertThat(a.frames).containsExactly(noise(3), large);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MAX_VALUE, -(1 << 30), Integer.MIN_VALUE + 1})
  void aHeaderThatFitsNothingCostsTheLink(int header) throws IOException {
    try (RawPeer b = linked(2)) {
      b.out.writeInt(header);

      assertThat(b.in.read()).isNegative();
      assertThat(a.warnings).hasSize(1);
    }
  }

  @Test
  void aSecondLinkIsUsedOnlyOnceItsDialerConfirmsIt() throws IOException {
    try (RawPeer first = linked(2)) {
      linked(2).close();
      try (RawPeer second = linked(2)) {
        a.send(noise(2), false);
        assertThat(first.read()).isEqualTo(noise(2));

        second.out.writeInt(Integer.MIN_VALUE);
        assertThat(first.in.read()).isNegative();
        a.send(noise(3), false);
        assertThat(second.read()).isEqualTo(noise(3));
        assertThat(a.disconnections).hasValue(0);
      }
    }
  }

  @Test
  void anOldLinkThatEndsBeforeTheConfirmationIsNoDisconnection() throws IOException {
    RawPeer first = linked(2);
    try (RawPeer second = linked(2)) {
      first.close();
      a.beating = true;

      assertThat(second.read()).hasSize(1);
      assertThat(a.disconnections).hasValue(0);
    }
  }
}
