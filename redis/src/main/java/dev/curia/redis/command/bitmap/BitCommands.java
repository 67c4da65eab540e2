package dev.curia.redis.command.bitmap;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.KeySpec.FIRST;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.argument.Span;
import dev.curia.redis.command.family.StringCommands;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands on single bits, of which each byte's highest comes first, and BITCOUNT. */
public final class BitCommands {
  public static final List<Command> COMMANDS =
      List.of(
          reads("getbit", 3, FIRST, BitCommands::getBit),
          grows("setbit", 4, FIRST, BitCommands::setBit),
          reads("bitcount", -2, FIRST, BitCommands::count));

  static final String BAD_OFFSET = "ERR bit offset is not an integer or out of range";
  private static final String BAD_BIT = "ERR bit is not an integer or out of range";

  private BitCommands() {}

  private static int offset(Call call) {
    long offset = call.args.integer(2, 0, BAD_OFFSET);
    if (offset / 8 >= StringValue.MAX_BYTES) {
      throw new ErrorReply(BAD_OFFSET);
    }
    return (int) offset;
  }

  private static int byteAt(@Nullable StringValue string, int offset) {
    return string == null ? 0 : string.byteAt(offset / 8);
  }

  private static int mask(int offset) {
    return 0x80 >>> (offset % 8);
  }

  private static void getBit(Call call) {
    int offset = offset(call);
    call.reply.flag((byteAt(StringCommands.find(call, call.key(1)), offset) & mask(offset)) != 0);
  }

  private static void setBit(Call call) {
    int offset = offset(call);
    long bit = call.args.integer(3, 0, BAD_BIT);
    if (bit > 1) {
      throw new ErrorReply(BAD_BIT);
    }
    Key key = call.key(1);
    StringValue string = StringCommands.find(call, key);
    int old = byteAt(string, offset);
    int updated = bit == 1 ? old | mask(offset) : old & ~mask(offset);
    if (updated != old || offset / 8 >= StringCommands.length(string)) {
      call.db.writeString(key, offset / 8, new byte[] {(byte) updated}, 0, 1);
      call.db.announce(EventClass.STRING, "setbit", key);
    }
    call.reply.flag((old & mask(offset)) != 0);
  }

  private static void count(Call call) {
    StringValue string = StringCommands.find(call, call.key(1));
    if (string == null) {
      call.reply.integer(0);
      return;
    }
    Span bits = call.args.count() == 2 ? new Span(0, string.length() * 8) : range(call, string);
    call.tally(bits.size() / 256);
    byte[] bytes = string.read(call.budget, (long) Cost.BYTE * bits.size() / 8);
    long count = 0;
    for (int offset = bits.from(); offset < bits.to(); offset = (offset | 7) + 1) {
      int unwantedLowBits = Math.max((offset | 7) + 1 - bits.to(), 0);
      count += Integer.bitCount((bytes[offset / 8] & 0xFF >>> offset % 8) >>> unwantedLowBits);
    }
    call.reply.integer(count);
  }

  private static Span range(Call call, StringValue string) {
    if (call.args.count() == 3) {
      throw ErrorReply.syntax();
    }
    call.expectEnd(5);
    long start = call.args.integer(2);
    long stop = call.args.integer(3);
    if (call.args.count() == 4 || call.args.is(4, "byte")) {
      Span bytes = Span.ofString(start, stop, string.length());
      return new Span(bytes.from() * 8, bytes.to() * 8);
    }
    if (!call.args.is(4, "bit")) {
      throw ErrorReply.syntax();
    }
    return Span.ofString(start, stop, string.length() * 8);
  }
}
