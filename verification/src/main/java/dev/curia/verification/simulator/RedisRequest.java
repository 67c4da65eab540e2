package dev.curia.verification.simulator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.command.BlockingWait;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import dev.curia.verification.redis.RespValue;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a client sent, and what the serial run has made of it so far. */
final class RedisRequest {
  final List<String> words;
  private final Request first;
  final Selection selection;
  final Machine server;
  final long sentMicros;

  /** Its reply, once it has run in a unit. */
  @Nullable RespValue due;

  /** What it waits for, once a unit has found nothing to pop. */
  @Nullable BlockingWait block;

  /** When the run first waited for its reply. */
  long missedSinceMicros = Long.MAX_VALUE;

  /** The database that a connection is in, as far as its requests have run. */
  static final class Selection {
    int database;
  }

  RedisRequest(List<String> words, Selection selection, Machine server, long sentMicros) {
    this.words = words;
    this.selection = selection;
    this.first = Request.of(words.stream().map(word -> word.getBytes(ISO_8859_1)).toList());
    this.server = server;
    this.sentMicros = sentMicros;
  }

  String name() {
    return words.get(0);
  }

  /** An XREAD that has blocked goes on from the id that it found then. */
  Request parsed() {
    return block != null && block.retry() != null ? block.retry() : first;
  }

  boolean waitsForEver() {
    return due == null && block != null && block.timeoutMillis() == 0;
  }

  /** Every argument as a key, since what the command declares is under test. */
  List<Key> arguments() {
    return IntStream.range(1, words.size())
        .mapToObj(i -> KeySpec.key(selection.database, first, i))
        .toList();
  }

  /** The keys that a blocking pop takes from. */
  List<Key> sources() {
    List<Key> arguments = arguments();
    return switch (name()) {
      case "blmove", "brpoplpush" -> arguments.subList(0, 1);
      case "blmpop", "bzmpop" -> arguments.subList(2, 2 + Integer.parseInt(words.get(2)));
      case "xread", "xreadgroup" -> {
        int start = words.lastIndexOf("streams");
        yield arguments.subList(start, (start + arguments.size()) / 2);
      }
      default -> arguments.subList(0, arguments.size() - 1);
    };
  }

  @Override
  public String toString() {
    return words.toString();
  }
}
