package dev.curia.replication.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.host.Waiting;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SendQueueTest {
  private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false);
  private boolean stuck = true;
  private final EmbeddedChannel channel =
      new EmbeddedChannel() {
        @Override
        protected void doWrite(ChannelOutboundBuffer in) throws Exception {
          if (!stuck) {
            super.doWrite(in);
          }
        }
      };
  private final SendQueue queue = new SendQueue(channel);

  SendQueueTest() {
    channel.config().setAllocator(allocator);
  }

  private long heldBytes() {
    return allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory();
  }

  /** Lets all leave, and gives the size of each write. */
  private List<Integer> drain() {
    stuck = false;
    channel.flush();
    queue.pump();
    List<Integer> sizes = new ArrayList<>();
    for (ByteBuf written; (written = channel.readOutbound()) != null; written.release()) {
      sizes.add(written.readableBytes());
    }
    return sizes;
  }

  @AfterEach
  void closingFreesEveryBuffer() {
    queue.close();
    queue.add(new byte[9], 9, true);
    queue.addUrgent(new byte[9], 9);
    channel.finishAndReleaseAll();

    assertThat(heldBytes()).isZero();
  }

  @Test
  void aFrameWaitsUntilTheSocketHasAllOfIt() {
    queue.addUrgent(new byte[1], 1);
    assertThat(queue.queuedMicros()).isZero();
    queue.add(new byte[9], 2, true);
    assertThat(queue.queuedMicros()).isPositive();

    assertThat(drain()).containsExactly(4 + 1, 4 + 2);
    assertThat(queue.queuedMicros()).isZero();
  }

  @Test
  void theAgeIsThatOfTheOldestFrame() {
    queue.add(new byte[2], 2, true);
    Waiting.until("some age", () -> queue.queuedMicros() > 20_000);
    queue.add(new byte[1 << 20], 1 << 20, true);

    assertThat(queue.queuedMicros()).isGreaterThan(20_000);
  }

  @Test
  void pastTheBoundOnlyUrgentFramesAreTaken() {
    byte[] frame = new byte[8 << 20];
    for (int i = 0; i < SendQueue.MAX_BYTES / frame.length + 4; i++) {
      queue.add(frame, frame.length, true);
    }
    long held = heldBytes();
    assertThat(held).isBetween((long) SendQueue.MAX_BYTES, SendQueue.MAX_BYTES + (9L << 20));

    queue.addUrgent(frame, 1);
    assertThat(heldBytes()).isGreaterThan(held);
  }

  @Test
  void pastTheirBoundTheOldestUrgentFramesAreDropped() {
    byte[] frame = new byte[1 << 20];
    queue.add(frame, frame.length, true);
    for (int length = 1; length <= SendQueue.MAX_URGENT_FRAMES + 1; length++) {
      queue.addUrgent(frame, length);
    }

    assertThat(drain().stream().filter(size -> size < Wire.PIECE_BYTES))
        .hasSize(SendQueue.MAX_URGENT_FRAMES)
        .startsWith(4 + 2);
  }
}
