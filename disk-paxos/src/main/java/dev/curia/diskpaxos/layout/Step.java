package dev.curia.diskpaxos.layout;

import dev.curia.diskpaxos.synod.Block;
import java.nio.ByteBuffer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The next thing to do to a disk, and how to go on from there. When the I/O fails, the caller drops
 * the step. Positions count blocks.
 */
public sealed interface Step {
  /** The buffer passed to {@code then} need only stay valid during that call. */
  record Read(int position, int count, Function<ByteBuffer, Step> then) implements Step {}

  /** Pads the frame with zeros, so that a small one changes one sector and cannot tear. */
  record Write(int position, ByteBuffer frame, Supplier<Step> then) implements Step {}

  /** Fetches the register's object and its ETag. */
  record Get(Function<Fetched, Step> then) implements Step {}

  /** Replaces the object if it still has this ETag; {@code then} is told whether it surely did. */
  record Put(ByteBuffer frame, String etag, Function<Boolean, Step> then) implements Step {}

  record Done(Block join) implements Step {}

  /** The disk has no vote in this call. */
  record Refused(String reason) implements Step {}

  record Fetched(ByteBuffer frame, String etag) {}
}
