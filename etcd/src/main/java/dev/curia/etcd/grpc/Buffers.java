package dev.curia.etcd.grpc;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledHeapByteBuf;

/**
 * Leaves the codec's many small buffers to the collector, which costs less than a pool. Those for
 * the socket are pooled.
 */
final class Buffers extends AbstractByteBufAllocator {
  static final Buffers SHARED = new Buffers();

  @Override
  protected ByteBuf newHeapBuffer(int capacity, int maxCapacity) {
    return new UnpooledHeapByteBuf(this, capacity, maxCapacity);
  }

  @Override
  protected ByteBuf newDirectBuffer(int capacity, int maxCapacity) {
    return ByteBufAllocator.DEFAULT.directBuffer(capacity, maxCapacity);
  }

  @Override
  public boolean isDirectBufferPooled() {
    return true;
  }
}
