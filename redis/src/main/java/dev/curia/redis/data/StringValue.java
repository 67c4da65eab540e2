package dev.curia.redis.data;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.server.Room;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes that can be overwritten in place, and appended to in amortized constant time. */
public final class StringValue extends Value {
  /** The most bytes in a string. */
  public static final int MAX_BYTES = Request.MAX_ARGUMENT_BYTES;

  /** A longer string is replaced and not overwritten, which saves a copy for the undoing. */
  private static final int OVERWRITTEN_BYTES = 16 << 10;

  /** All zero past the length. */
  byte[] array;

  private int length;

  /** The first of those that are reading the array as it was. */
  @Nullable FrozenString frozen;

  /** A string that takes over the array. */
  StringValue(byte[] array) {
    this.array = array;
    this.length = array.length;
  }

  /** A copy of these bytes. */
  static StringValue of(byte[] source, int offset, int length, Budget budget) {
    budget.keep(heapBytes(length));
    return new StringValue(Arrays.copyOfRange(source, offset, offset + length));
  }

  /** Refuses a string that would have more than this offset and length. */
  public static void checkLength(long offset, int length) {
    if (offset > MAX_BYTES - length) {
      throw new ErrorReply("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
    }
  }

  public int length() {
    return length;
  }

  /** A byte, as 0 to 255, or 0 past the end. */
  public int byteAt(int position) {
    return position < length ? array[position] & 0xFF : 0;
  }

  /** The array whose first {@link #length} bytes are the string, for work that costs so much. */
  public byte[] read(Budget budget, long cost) {
    budget.spend(cost);
    return array;
  }

  /** A copy, which is held until the command ends. */
  public byte[] toBytes(Budget budget) {
    budget.borrow(heapBytes());
    return Arrays.copyOf(array, length);
  }

  /** Replies with a part of the string. */
  public void reply(Reply reply, int from, int count) {
    reply.bulk(array, from, count);
  }

  void assign(Changes changes, byte[] source, int offset, int newLength) {
    changes.budget.keep(heapBytes(newLength));
    boolean inPlace =
        newLength == length
            && length == array.length
            && length <= OVERWRITTEN_BYTES
            && frozen == null;
    byte[] same = array;
    int oldLength = length;
    FrozenString readers = frozen;
    if (!inPlace) {
      changes.onUndo(() -> take(same, oldLength, readers));
      take(new byte[newLength], newLength, null);
    } else {
      changes.onOverwrite(this, same);
    }
    System.arraycopy(source, offset, array, 0, newLength);
  }

  void restore(byte[] content) {
    System.arraycopy(content, 0, array, 0, content.length);
  }

  private void take(byte[] other, int otherLength, @Nullable FrozenString readers) {
    array = other;
    length = otherLength;
    frozen = readers;
  }

  void write(Changes changes, int position, byte[] source, int offset, int count) {
    int newLength = Math.max(length, position + count);
    changes.budget.keep(heapBytes(newLength) - heapBytes() + count);
    if (Room.paddingBytes(newLength) > 0 && heapBytes(newLength) > heapBytes()) {
      changes.budget.borrow(heapBytes());
    }
    if (changes.isRecording()) {
      int oldLength = length;
      int oldCapacity = array.length;
      int from = Math.min(position, length);
      byte[] old = Arrays.copyOfRange(array, from, Math.min(position + count, length));
      changes.onUndo(() -> unwrite(from, old, oldLength, oldCapacity));
    }
    if (newLength > array.length) {
      // A large array takes the room that it is counted for, which the heap gives it anyway.
      long padding = Room.paddingBytes(newLength);
      long capacity = padding > 0 ? newLength + padding : Math.max(newLength, length + length / 8L);
      take(Arrays.copyOf(array, (int) capacity), length, null);
    }
    for (FrozenString reader = frozen; reader != null; reader = reader.next) {
      reader.save(position, count);
    }
    System.arraycopy(source, offset, array, position, count);
    length = newLength;
  }

  private void unwrite(int from, byte[] old, int oldLength, int oldCapacity) {
    Arrays.fill(array, oldLength, length, (byte) 0);
    System.arraycopy(old, 0, array, from, old.length);
    length = oldLength;
    if (array.length > oldCapacity) {
      array = Arrays.copyOf(array, oldCapacity);
    }
  }

  @Override
  public String type() {
    return "string";
  }

  @Override
  public long bytes() {
    return length;
  }

  @Override
  public long heapBytes() {
    return heapBytes(length);
  }

  private static long heapBytes(int length) {
    return length + Room.paddingBytes(length);
  }

  @Override
  Value copy(Changes changes) {
    return of(array, 0, length, changes.budget);
  }
}
