package dev.curia.redis.command.bitmap;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.KeySpec.FIRST;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.command.argument.MultiPop;
import dev.curia.redis.command.argument.Span;
import dev.curia.redis.command.family.StringCommands;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import java.util.Arrays;
import java.util.List;

/** BITOP, BITPOS and BITFIELD. */
public final class BitOperations {
  public static final List<Command> COMMANDS =
      List.of(
          grows("bitop", -4, new KeySpec.Range(2, -1, 1), BitOperations::combine),
          reads("bitpos", -3, FIRST, BitOperations::position),
          grows("bitfield", -2, FIRST, call -> BitField.run(call, true)),
          reads("bitfield_ro", -2, FIRST, call -> BitField.run(call, false)));

  private BitOperations() {}

  private static void combine(Call call) {
    String operation = call.args.word(1);
    if (!List.of("and", "or", "xor", "not").contains(operation)) {
      throw ErrorReply.syntax();
    } else if (operation.equals("not") && call.args.count() != 4) {
      throw new ErrorReply("ERR BITOP NOT must be called with a single source key.");
    }
    int length = 0;
    for (int i = 3; i < call.args.count(); i++) {
      length = Math.max(length, StringCommands.length(StringCommands.find(call, call.key(i))));
    }
    call.budget.borrow(length);
    byte[] result = new byte[length];
    boolean isAnd = operation.equals("and");
    if (isAnd || operation.equals("not")) {
      Arrays.fill(result, (byte) -1);
    }
    for (int i = 3; i < call.args.count(); i++) {
      StringValue string = StringCommands.find(call, call.key(i));
      int count = StringCommands.length(string);
      if (string != null) {
        merge(operation, string.read(call.budget, count / 2), count, result);
      }
      if (isAnd) {
        call.budget.copy(length - count);
        Arrays.fill(result, count, length, (byte) 0);
      }
    }
    if (length == 0) {
      call.db.delete(call.key(2));
    } else {
      call.db.setString(call.key(2), result, 0, length, Value.FOREVER);
      call.db.announce(EventClass.STRING, "set", call.key(2));
    }
    call.reply.integer(length);
  }

  /** A loop for each operation, since the JVM then takes many bytes at a time. */
  private static void merge(String operation, byte[] source, int count, byte[] result) {
    if (operation.equals("and")) {
      for (int i = 0; i < count; i++) {
        result[i] &= source[i];
      }
    } else if (operation.equals("or")) {
      for (int i = 0; i < count; i++) {
        result[i] |= source[i];
      }
    } else {
      for (int i = 0; i < count; i++) {
        result[i] ^= source[i];
      }
    }
  }

  private static void position(Call call) {
    long bit = call.args.integer(2);
    if (bit != 0 && bit != 1) {
      throw new ErrorReply("ERR The bit argument must be 1 or 0.");
    }
    StringValue string = StringCommands.find(call, call.key(1));
    if (string == null) {
      call.reply.integer(-bit);
      return;
    }
    Span bits = range(call, string.length());
    byte[] bytes = string.read(call.budget, 0);
    byte unwanted = (byte) (bit - 1);
    for (int offset = bits.from(); offset < bits.to(); offset++) {
      call.budget.spend(1);
      if (offset % 8 == 0 && bytes[offset / 8] == unwanted) {
        offset += 7;
      } else if ((bytes[offset / 8] >> (7 - offset % 8) & 1) == bit) {
        call.reply.integer(offset);
        return;
      }
    }
    // With no end given, the string counts as if zeros followed it.
    call.reply.integer(bit == 0 && bits.size() > 0 && call.args.count() < 5 ? bits.to() : -1);
  }

  private static Span range(Call call, int length) {
    call.expectEnd(6);
    int count = call.args.count();
    long start = count > 3 ? call.args.integer(3) : 0;
    boolean inBits = count == 6 && MultiPop.isStart(call, 5, "bit", "byte");
    long stop = count > 4 ? call.args.integer(4) : -1;
    int size = inBits ? length * 8 : length;
    Span span = Span.of(start, Math.max(stop, -size), size);
    return inBits ? span : new Span(span.from() * 8, span.to() * 8);
  }
}
