package dev.curia.replication.net;

import dev.curia.replication.model.Limits;
import dev.curia.replication.time.SystemClock;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.WriteBufferWaterMark;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * What waits to leave by one link. Netty is given only a little at a time, since nothing can pass
 * what it holds. Ordinary frames leave in order, and urgent ones ahead of them.
 */
final class SendQueue {
  /**
   * Past this, ordinary frames are dropped until half has left. The protocol repairs the gap. They
   * wait in native memory, of which the JVM allows as much as heap.
   */
  static final long MAX_BYTES =
      Math.min(2 * Limits.MAX_FRAME_BYTES, Runtime.getRuntime().maxMemory() / 12);

  /** Past this many urgent frames, the oldest is dropped. */
  static final int MAX_URGENT_FRAMES = 256;

  private static final WriteBufferWaterMark IN_NETTY =
      new WriteBufferWaterMark(128 << 10, 256 << 10);

  /** What a waiting frame costs in memory beyond its bytes. */
  private static final int OVERHEAD_BYTES = 96;

  private static final int STEP_BYTES = Integer.BYTES + Wire.PIECE_BYTES;

  /** An ordinary frame, as it goes on the wire. It has been read as far as Netty has it. */
  private record Waiting(ByteBuf bytes, boolean inPieces, long sinceMicros) {}

  /** An ordinary frame whose end Netty holds. */
  private record Leaving(ChannelFuture written, long sinceMicros) {}

  private final Channel channel;
  private final Window window = new Window();
  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private final Queue<Leaving> leaving = new ArrayDeque<>();
  private final Queue<ByteBuf> urgent = new ArrayDeque<>();
  private long waitingBytes;
  private int piecesToConfirm;
  private boolean full;
  private boolean pumping;
  private boolean closed;

  SendQueue(Channel channel) {
    this.channel = channel;
    channel.config().setWriteBufferWaterMark(IN_NETTY);
  }

  void add(byte[] frame, int length, boolean mayUsePieces) {
    full = waitingBytes > (full ? MAX_BYTES / 2 : MAX_BYTES);
    if (closed || full) {
      return;
    }
    long now = SystemClock.INSTANCE.monotonicMicros();
    boolean isLong = length > Wire.PIECE_BYTES;
    if (!isLong && waiting.isEmpty() && urgent.isEmpty() && channel.isWritable()) {
      ChannelFuture written = write(whole(frame, length));
      channel.flush();
      track(written, now);
      return;
    }
    boolean inPieces = isLong && mayUsePieces;
    ByteBuf bytes = inPieces ? pieces(frame, length) : whole(frame, length);
    waitingBytes += bytes.readableBytes() + OVERHEAD_BYTES;
    waiting.add(new Waiting(bytes, inPieces, now));
    pump();
  }

  void addUrgent(byte[] frame, int length) {
    if (!closed) {
      if (urgent.size() == MAX_URGENT_FRAMES) {
        urgent.remove().release();
      }
      urgent.add(whole(frame, length));
      pump();
    }
  }

  /** Tells the other end that this one uses the link. Nothing but the greeting may precede it. */
  void confirmLink() {
    urgent.add(receipt(0));
    pump();
  }

  void confirmPieces(int pieces) {
    piecesToConfirm += pieces;
    pump();
  }

  void onReceipt(int pieces) {
    window.received(pieces, SystemClock.INSTANCE.monotonicMicros());
    pump();
  }

  /** The age of the oldest ordinary frame that the socket has not wholly taken, or 0. */
  long queuedMicros() {
    forgetWritten();
    if (leaving.isEmpty() && waiting.isEmpty()) {
      return 0;
    }
    long since = leaving.isEmpty() ? waiting.element().sinceMicros : leaving.element().sinceMicros;
    return Math.max(1, SystemClock.INSTANCE.monotonicMicros() - since);
  }

  /** Writes for as long as Netty and the window have room. */
  void pump() {
    // A flush that makes room calls this again.
    if (pumping) {
      return;
    }
    pumping = true;
    try {
      while (writeNext()) {
        while (writeNext()) {
          // One system call takes them all.
        }
        channel.flush();
      }
    } finally {
      pumping = false;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private boolean writeNext() {
    if (closed || !channel.isWritable()) {
      return false;
    }
    Waiting head = waiting.peek();
    boolean mayPass = head == null || head.inPieces || head.bytes.readerIndex() == 0;
    if (mayPass && !urgent.isEmpty()) {
      write(urgent.remove());
    } else if (mayPass && piecesToConfirm > 0) {
      write(receipt(piecesToConfirm));
      piecesToConfirm = 0;
    } else if (head != null && (!head.inPieces || window.isOpen())) {
      writeStep(head);
    } else {
      return false;
    }
    return true;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void writeStep(Waiting head) {
    if (head.inPieces) {
      window.sent(SystemClock.INSTANCE.monotonicMicros());
    }
    if (head.bytes.readableBytes() > STEP_BYTES) {
      waitingBytes -= STEP_BYTES;
      write(head.bytes.readRetainedSlice(STEP_BYTES));
    } else {
      waiting.remove();
      waitingBytes -= head.bytes.readableBytes() + OVERHEAD_BYTES;
      track(write(head.bytes), head.sinceMicros);
    }
  }

  private ChannelFuture write(ByteBuf bytes) {
    return channel.write(bytes).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
  }

  private void track(ChannelFuture written, long sinceMicros) {
    forgetWritten();
    if (!written.isDone()) {
      leaving.add(new Leaving(written, sinceMicros));
    }
  }

  private void forgetWritten() {
    while (!leaving.isEmpty() && leaving.element().written.isDone()) {
      leaving.remove();
    }
  }

  private ByteBuf whole(byte[] frame, int length) {
    ByteBuf bytes = channel.alloc().ioBuffer(Integer.BYTES + length);
    return bytes.writeInt(length).writeBytes(frame, 0, length);
  }

  private ByteBuf pieces(byte[] frame, int length) {
    int count = (length - 1) / Wire.PIECE_BYTES + 1;
    ByteBuf bytes = channel.alloc().ioBuffer(count * Integer.BYTES + length);
    for (int at = 0; at < length; at += Wire.PIECE_BYTES) {
      bytes.writeInt(at - length).writeBytes(frame, at, Math.min(Wire.PIECE_BYTES, length - at));
    }
    return bytes;
  }

  private ByteBuf receipt(int pieces) {
    return channel.alloc().ioBuffer(Integer.BYTES).writeInt(Wire.receipt(pieces));
  }

  /** Frees all that waits, and takes no more. */
  void close() {
    closed = true;
    waiting.forEach(frame -> frame.bytes.release());
    urgent.forEach(ByteBuf::release);
    waiting.clear();
    urgent.clear();
    leaving.clear();
  }
}
