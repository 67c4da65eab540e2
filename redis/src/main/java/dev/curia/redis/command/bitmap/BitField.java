package dev.curia.redis.command.bitmap;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.family.StringCommands;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Numbers;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.OptionalLong;

/**
 * One operation of BITFIELD, on an integer that lies anywhere in a string.
 *
 * @param overflow "wrap", "sat" or "fail"
 */
record BitField(
    String operation, boolean isSigned, int width, int offset, long operand, String overflow) {
  static void run(Call call, boolean mayWrite) {
    List<BitField> fields = call.list();
    String overflow = "wrap";
    for (int i = 2; i < call.args.count(); ) {
      call.budget.spend(Cost.MICROSECOND / 2);
      String word = call.args.word(i);
      if (word.equals("overflow")) {
        overflow = call.args.word(i + 1);
        if (!List.of("wrap", "sat", "fail").contains(overflow)) {
          throw new ErrorReply("ERR Invalid OVERFLOW type specified");
        }
        i += 2;
      } else {
        fields.add(parse(call, i, overflow));
        i += word.equals("get") ? 3 : 4;
      }
    }
    if (!mayWrite && fields.stream().anyMatch(BitField::writes)) {
      throw new ErrorReply("ERR BITFIELD_RO only supports the GET subcommand");
    }
    runAll(call, fields);
  }

  private static BitField parse(Call call, int index, String overflow) {
    String operation = call.args.word(index);
    if (!List.of("get", "set", "incrby").contains(operation)) {
      throw ErrorReply.syntax();
    }
    boolean hasOperand = !operation.equals("get");
    call.expectArguments(index + (hasOperand ? 3 : 2));
    String type = call.args.excerpt(index + 1);
    boolean isSigned = type.startsWith("i");
    String error =
        "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.";
    long width = isSigned || type.startsWith("u") ? afterPrefix(call, index + 1, 1, error) : 0;
    if (width < 1 || width > (isSigned ? 64 : 63)) {
      throw new ErrorReply(error);
    }
    boolean isScaled = call.args.excerpt(index + 2).startsWith("#");
    long number = afterPrefix(call, index + 2, isScaled ? 1 : 0, BitCommands.BAD_OFFSET);
    long limit = 8L * StringValue.MAX_BYTES;
    long offset = Math.min(number, limit) * (isScaled ? width : 1);
    if (number < 0 || offset + width > limit) {
      throw new ErrorReply(BitCommands.BAD_OFFSET);
    }
    return new BitField(
        operation,
        isSigned,
        (int) width,
        (int) offset,
        hasOperand ? call.args.integer(index + 3) : 0,
        overflow);
  }

  private static long afterPrefix(Call call, int index, int skipped, String error) {
    return Numbers.parseLong(
        call.args.array(),
        call.args.start(index) + skipped,
        call.args.length(index) - skipped,
        error);
  }

  private static void runAll(Call call, List<BitField> fields) {
    Key key = call.key(1);
    int length = StringCommands.length(StringCommands.find(call, key));
    int needed =
        fields.stream().filter(BitField::writes).mapToInt(BitField::endByte).max().orElse(0);
    boolean changed = needed > length;
    if (changed) {
      call.db.writeString(key, needed - 1, new byte[1], 0, 1);
    }
    call.reply.array(fields.size());
    for (BitField field : fields) {
      changed |= field.run(call, key);
    }
    if (changed) {
      call.db.announce(EventClass.STRING, "setbit", key);
    }
  }

  private boolean writes() {
    return !operation.equals("get");
  }

  private int endByte() {
    return Math.ceilDiv(offset + width, 8);
  }

  /** Returns whether it changed the string. */
  private boolean run(Call call, Key key) {
    StringValue string = StringCommands.find(call, key);
    byte[] bytes = new byte[endByte() - offset / 8];
    for (int i = 0; string != null && i < bytes.length; i++) {
      bytes[i] = (byte) string.byteAt(offset / 8 + i);
    }
    long old = 0;
    for (int bit = offset % 8; bit < offset % 8 + width; bit++) {
      old = old << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
    }
    old = wrapped(old);
    OptionalLong updated = writes() ? updated(old) : OptionalLong.of(old);
    if (updated.isEmpty()) {
      call.reply.nil();
      return false;
    }
    long value = updated.getAsLong();
    call.reply.integer(operation.equals("incrby") ? value : old);
    if (value == old) {
      return false;
    }
    for (int i = 0; i < width; i++) {
      int bit = offset % 8 + i;
      bytes[bit / 8] ^= (byte) (((value ^ old) >>> (width - 1 - i) & 1) << (7 - bit % 8));
    }
    call.db.writeString(key, offset / 8, bytes, 0, bytes.length);
    return true;
  }

  private long wrapped(long value) {
    int spare = Long.SIZE - width;
    return isSigned ? value << spare >> spare : value << spare >>> spare;
  }

  private OptionalLong updated(long old) {
    long base = operation.equals("set") ? 0 : old;
    long sum = base + operand;
    boolean passesLong = ((base ^ sum) & (operand ^ sum)) < 0;
    if ((!passesLong && wrapped(sum) == sum) || overflow.equals("wrap")) {
      return OptionalLong.of(wrapped(sum));
    } else if (overflow.equals("fail")) {
      return OptionalLong.empty();
    }
    long max = (1L << (isSigned ? width - 1 : width)) - 1;
    // Redis reads what is set in an unsigned field as unsigned.
    boolean isTooHigh = operand > 0 || (!isSigned && operation.equals("set"));
    return OptionalLong.of(isTooHigh ? max : isSigned ? -max - 1 : 0);
  }
}
