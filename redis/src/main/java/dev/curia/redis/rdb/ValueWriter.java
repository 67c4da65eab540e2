package dev.curia.redis.rdb;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.ListValue;
import dev.curia.redis.data.SetValue;
import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Writes a value in the plainest form of its type, which every server packs as it likes when it
 * loads it.
 */
public final class ValueWriter {
  private ValueWriter() {}

  public static int type(Value value, Format format) {
    return switch (value) {
      case StringValue _ -> Types.STRING;
      case ListValue _ -> Types.LIST;
      case SetValue _ -> Types.SET;
      case SortedSetValue _ -> Types.SORTED_SET;
      case HashValue hash when hash.hasDeadlines() && format != Format.REDIS_7_2 ->
          format == Format.VALKEY_9 ? Types.HASH_WITH_DEADLINES : Types.HASH_WITH_OFFSETS;
      case HashValue _ -> Types.HASH;
      default -> Types.STREAM_3;
    };
  }

  /** Writes the value after its type. Fields whose deadline is before this time are left out. */
  public static void write(
      Value value, Format format, RdbOutput out, Budget budget, long nowMillis) {
    switch (value) {
      case StringValue string ->
          out.length(string.length()).raw(string.read(budget, 0), string.length());
      case ListValue list -> {
        out.length(list.size());
        IntStream.range(0, list.size()).forEach(i -> out.string(list.get(i)));
      }
      case SetValue set -> {
        out.length(set.size());
        set.members().forEach(member -> out.string(member.name()));
      }
      case SortedSetValue set -> {
        out.length(set.size());
        set.members()
            .forEach(member ->
                out.string(member.name())
                    .littleEndian(Double.doubleToLongBits(member.score()), Long.BYTES));
      }
      case HashValue hash -> hash(hash, type(hash, format), out, nowMillis);
      default -> StreamCodec.write((StreamValue) value, out, budget);
    }
  }

  private static void hash(HashValue hash, int type, RdbOutput out, long nowMillis) {
    long earliestMillis = hash.firstDeadlineMillis();
    if (type == Types.HASH_WITH_OFFSETS) {
      out.littleEndian(earliestMillis, Long.BYTES);
    }
    Predicate<HashValue.Field> isAlive = field -> field.deadlineMillis() >= nowMillis;
    out.length(
        earliestMillis >= nowMillis
            ? hash.size()
            : hash.members().stream().filter(isAlive).count());
    hash.members().stream()
        .filter(isAlive)
        .forEach(field -> {
          boolean expires = field.deadlineMillis() != Value.FOREVER;
          if (type == Types.HASH_WITH_OFFSETS) {
            out.length(expires ? field.deadlineMillis() - earliestMillis + 1 : 0);
          }
          out.string(field.name()).string(field.value());
          if (type == Types.HASH_WITH_DEADLINES) {
            out.littleEndian(expires ? field.deadlineMillis() : -1, Long.BYTES);
          }
        });
  }
}
