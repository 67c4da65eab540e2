package dev.curia.redis.migration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.data.ListValue;
import dev.curia.redis.data.SetValue;
import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.data.StringValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.rdb.Payload;
import dev.curia.redis.stream.ConsumerGroup;
import dev.curia.redis.stream.Delivery;
import dev.curia.redis.stream.StreamEntry;
import dev.curia.redis.stream.StreamState;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The requests that store one value. A large one comes in parts, since a request's size and work
 * are limited.
 */
final class Rebuild {
  private static final int PART_BYTES = 256 << 10;
  private static final int PART_WORDS = 4_000;

  /** A group with more pending entries gets them by XCLAIM, which resets its consumers' times. */
  private static final int MAX_RESTORED_DELIVERIES = 10_000;

  private final byte[] name;
  private final Consumer<List<byte[]>> sink;
  private List<byte[]> part = new ArrayList<>();
  private long partBytes;

  Rebuild(byte[] name, Consumer<List<byte[]>> sink) {
    this.name = name;
    this.sink = sink;
  }

  static List<byte[]> words(Object... words) {
    return Stream.of(words)
        .map(word ->
            word instanceof byte[] bytes
                ? bytes
                : word instanceof Key key ? key.toBytes() : word.toString().getBytes(ISO_8859_1))
        .toList();
  }

  private void send(Object... words) {
    sink.accept(words(words));
  }

  void store(Value value, long deadlineMillis) {
    if (value.bytes() <= PART_BYTES) {
      restore(value, deadlineMillis == Value.FOREVER ? 0 : deadlineMillis);
      return;
    }
    send("DEL", name);
    switch (value) {
      case StringValue string -> string(string);
      case ListValue list ->
          inParts("RPUSH", IntStream.range(0, list.size()).mapToObj(i -> List.of(list.get(i))));
      case SetValue set ->
          inParts("SADD", set.members().stream().map(member -> List.of(member.name())));
      case SortedSetValue set ->
          inParts(
              "ZADD", set.members().stream().map(member -> words(member.score(), member.name())));
      case HashValue hash -> hash(hash);
      default -> stream((StreamValue) value);
    }
    if (deadlineMillis != Value.FOREVER) {
      send("PEXPIREAT", name, deadlineMillis);
    }
  }

  private void restore(Value value, long deadlineMillis) {
    send(
        "RESTORE",
        name,
        deadlineMillis,
        Payload.of(value, Budget.NONE).toBytes(),
        "REPLACE",
        "ABSTTL");
  }

  private void string(StringValue string) {
    byte[] bytes = string.read(Budget.NONE, 0);
    // The end comes first, so that the string is given its room once.
    for (int end = string.length(); end > 0; end -= PART_BYTES) {
      int start = Math.max(0, end - PART_BYTES);
      send("SETRANGE", name, start, Arrays.copyOfRange(bytes, start, end));
    }
  }

  private void inParts(String command, Stream<List<byte[]>> elements) {
    elements.forEach(element -> {
      long bytes = element.stream().mapToLong(word -> word.length).sum();
      if (partBytes + bytes > PART_BYTES || part.size() >= PART_WORDS) {
        endPart();
      }
      part.addAll(part.isEmpty() ? words(command, name) : List.of());
      part.addAll(element);
      partBytes += bytes;
    });
    endPart();
  }

  private void endPart() {
    if (!part.isEmpty()) {
      sink.accept(part);
    }
    part = new ArrayList<>();
    partBytes = 0;
  }

  private void hash(HashValue hash) {
    Predicate<HashValue.Field> lasts = field -> field.deadlineMillis() == Value.FOREVER;
    inParts(
        "HSET",
        hash.members().stream().filter(lasts).map(field -> List.of(field.name(), field.value())));
    hash.members().stream()
        .filter(lasts.negate())
        .forEach(field ->
            send(
                "HSETEX",
                name,
                "PXAT",
                field.deadlineMillis(),
                "FIELDS",
                1,
                field.name(),
                field.value()));
  }

  /**
   * The groups come first, since no command but RESTORE can make an entry pending that has been
   * deleted.
   */
  private void stream(StreamValue stream) {
    StreamState whole = stream.state();
    StreamValue groups = new Keyspace(Budget.NONE).create(StreamValue.class);
    List<Runnable> claims = new ArrayList<>();
    for (int rank = 0; rank < whole.groups().size(); rank++) {
      groups.update(withoutClaimable(whole.groups().at(rank), whole, claims));
    }
    restore(groups, 0);
    for (int rank = 0; rank < stream.size(); rank++) {
      StreamEntry entry = whole.entries().at(rank);
      List<byte[]> request = new ArrayList<>(words("XADD", name, entry.key()));
      Decoder words = entry.words();
      for (int left = words.count(); left > 0; left--) {
        request.add(words.bytes());
      }
      sink.accept(request);
    }
    send(
        "XSETID",
        name,
        whole.lastId(),
        "ENTRIESADDED",
        whole.entriesAdded(),
        "MAXDELETEDID",
        whole.maxDeletedId());
    claims.forEach(Runnable::run);
  }

  private ConsumerGroup withoutClaimable(
      ConsumerGroup group, StreamState stream, List<Runnable> claims) {
    ConsumerGroup rest = group;
    int share = MAX_RESTORED_DELIVERIES / stream.groups().size();
    for (int rank = 0; group.pending().size() > share && rank < group.pending().size(); rank++) {
      Delivery one = group.pending().at(rank);
      if (stream.entries().find(one.key()) != null) {
        rest = rest.acknowledging(one.key());
        claims.add(() ->
            send(
                "XCLAIM",
                name,
                group.key(),
                one.consumer(),
                0,
                one.key(),
                "TIME",
                one.millis(),
                "RETRYCOUNT",
                one.count(),
                "FORCE",
                "JUSTID"));
      }
    }
    return rest;
  }
}
