package dev.curia.redis.command.family;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.Scratch;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.ListValue;
import dev.curia.redis.data.SetValue;
import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Numbers;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The SORT command. ALPHA compares bytes, since a locale could differ between replicas. */
final class Sort {
  private static final long MAX_LOOKUPS = 1 << 24;

  private final Call call;
  private final List<String> getPatterns;
  private final Map<StringValue, byte[]> copies;
  private @Nullable String byPattern;
  private @Nullable Key destination;
  private boolean descending;
  private boolean alphabetic;
  private long offset;
  private long limit = -1;

  private Sort(Call call, boolean mayStore) {
    this.call = call;
    getPatterns = call.list();
    copies = call.map();
    for (int i = 2; i < call.args.count(); i++) {
      switch (call.args.word(i)) {
        case "asc" -> descending = false;
        case "desc" -> descending = true;
        case "alpha" -> alphabetic = true;
        case "by" -> byPattern = call.args.text(++i);
        case "get" -> getPatterns.add(call.args.text(++i));
        case "store" -> destination = call.key(++i);
        case "limit" -> {
          call.expectArguments(i + 2);
          offset = Math.max(call.args.integer(++i), 0);
          limit = call.args.integer(++i);
        }
        default -> throw ErrorReply.syntax();
      }
    }
    if (destination != null && !mayStore) {
      throw ErrorReply.syntax();
    }
  }

  /** A pattern can name any key. Declaring too much is harmless. */
  static void declare(Request request, KeySpec.Declaration declaration) {
    KeySpec.FIRST.declare(request, declaration);
    for (int i = 2; i + 1 < request.count(); i++) {
      if (request.is(i, "store")) {
        declaration.key(KeySpec.key(declaration.database(), request, i + 1));
      } else if ((request.is(i, "by") || request.is(i, "get"))
          && request.text(i + 1).contains("*")) {
        declaration.all();
      }
    }
  }

  static void run(Call call, boolean mayStore) {
    new Sort(call, mayStore).run();
  }

  private void run() {
    Value source = call.db.find(call.key(1));
    List<byte[]> elements = elements(source);
    long lookups = (long) elements.size() * (getPatterns.size() + 1);
    if (lookups > MAX_LOOKUPS) {
      throw new ErrorReply("ERR SORT may look up " + MAX_LOOKUPS + " elements at most");
    }
    call.tally(lookups * 8);
    if (byPattern == null || byPattern.contains("*")) {
      elements = sorted(elements);
    } else if (source instanceof SetValue) {
      sort(elements, Arrays::compareUnsigned, element -> element.length);
    }
    if (descending) {
      Collections.reverse(elements);
    }
    int from = (int) Math.min(offset, elements.size());
    int count = (int) Math.min(limit < 0 ? Long.MAX_VALUE : limit, elements.size() - from);
    output(elements.subList(from, from + count));
  }

  private <T> void sort(List<T> list, Comparator<T> order, ToLongFunction<T> length) {
    Scratch.sort(call.budget, list, order, list.stream().mapToLong(length).sum());
  }

  private List<byte[]> elements(@Nullable Value source) {
    List<byte[]> elements = call.list();
    if (source instanceof ListValue list) {
      IntStream.range(0, list.size()).forEach(i -> elements.add(list.get(i)));
    } else if (source instanceof SetValue set) {
      set.members().forEach(member -> elements.add(member.name()));
    } else if (source instanceof SortedSetValue set) {
      set.range(0, set.size()).forEach(member -> elements.add(member.name()));
    } else if (source != null) {
      throw ErrorReply.wrongType();
    }
    return elements;
  }

  private static final class Ranked {
    static final Comparator<Ranked> ORDER =
        Comparator.<Ranked>comparingDouble(ranked -> ranked.score)
            .thenComparing((first, second) -> Arrays.compareUnsigned(first.text, second.text))
            .thenComparing(ranked -> ranked.element, Arrays::compareUnsigned);

    static final int BYTES = 32;

    final byte[] element;
    byte @Nullable [] text;
    double score;

    Ranked(byte[] element) {
      this.element = element;
    }
  }

  private List<byte[]> sorted(List<byte[]> elements) {
    List<Ranked> all = call.list();
    call.budget.borrow((long) Ranked.BYTES * elements.size());
    for (byte[] element : elements) {
      Ranked ranked = new Ranked(element);
      byte[] weight = byPattern == null ? element : lookUp(byPattern, element);
      if (alphabetic) {
        ranked.text = weight;
      } else if (weight != null && weight.length > 0) {
        String error = "ERR One or more scores can't be converted into double";
        call.budget.spend(Numbers.parseCost(weight.length));
        // Adding zero makes -0 equal to 0.
        ranked.score = Numbers.parseDouble(weight, 0, weight.length, error) + 0.0;
      }
      all.add(ranked);
    }
    sort(all, Ranked.ORDER, one -> one.element.length + (one.text == null ? 0L : one.text.length));
    for (int i = 0; i < all.size(); i++) {
      elements.set(i, all.get(i).element);
    }
    return elements;
  }

  private void output(List<byte[]> elements) {
    List<String> patterns = getPatterns.isEmpty() ? List.of("#") : getPatterns;
    if (destination == null) {
      call.reply.array((long) elements.size() * patterns.size());
      elements.forEach(element -> patterns.forEach(get -> call.reply.bulk(lookUp(get, element))));
      return;
    }
    ListValue list = call.db.create(ListValue.class);
    for (byte[] element : elements) {
      for (String pattern : patterns) {
        byte[] found = lookUp(pattern, element);
        list.push(false, found == null ? new byte[0] : found);
        Keyspace.checkRoom(list);
      }
    }
    call.db.store(destination, list, EventClass.LIST, "sortstore");
    call.reply.integer(list.size());
  }

  /** Follows {@code #}, {@code prefix*suffix} or {@code prefix*suffix->field}. */
  private byte @Nullable [] lookUp(String pattern, byte[] element) {
    call.budget.spend(Cost.LOOKUP + pattern.length() + element.length);
    int star = pattern.indexOf('*');
    if (star < 0) {
      return pattern.equals("#") ? element : null;
    }
    int arrow = pattern.indexOf("->", star);
    boolean hasField = arrow >= 0 && arrow + 2 < pattern.length();
    String suffix = pattern.substring(star + 1, hasField ? arrow : pattern.length());
    byte[] name =
        (pattern.substring(0, star) + new String(element, ISO_8859_1) + suffix)
            .getBytes(ISO_8859_1);
    Value value = call.db.find(StoredKeys.of(call.execution.database, name));
    if (hasField) {
      Key field = Key.wrap(pattern.substring(arrow + 2).getBytes(ISO_8859_1));
      return value instanceof HashValue hash ? hash.value(field) : null;
    }
    if (!(value instanceof StringValue string)) {
      return null;
    }
    // Many elements may lead to one long string.
    byte[] copy = copies.get(string);
    if (copy == null) {
      copy = string.toBytes(call.budget);
      copies.put(string, copy);
    }
    return copy;
  }
}
