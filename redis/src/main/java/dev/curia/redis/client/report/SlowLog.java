package dev.curia.redis.client.report;

import static dev.curia.redis.command.Command.Flag.SECRET;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.command.Command;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;

/** The latest of one replica's clients' commands that were slow to run. */
public final class SlowLog {
  private static final int MAX_WORDS = 32;
  private static final int MAX_WORD_BYTES = 128;

  private final Deque<Entry> newestFirst = new ArrayDeque<>();
  private long nextId;

  private record Entry(
      long id, long seconds, long micros, List<String> words, String address, String name) {}

  /** The start of a request, with no password in it. */
  public static List<String> words(
      Command command, Request request, int maxWords, int maxWordBytes) {
    List<String> words = new ArrayList<>();
    int shown = request.count() <= maxWords ? request.count() : maxWords - 1;
    for (int i = 0; i < shown; i++) {
      int length = Math.min(request.length(i), maxWordBytes);
      String word = new String(request.array(), request.start(i), length, ISO_8859_1);
      boolean isSecret = command.has(SECRET) && i > (command.name().contains("|") ? 2 : 0);
      words.add(
          isSecret
              ? "(redacted)"
              : length == request.length(i)
                  ? word
                  : word + "... (" + (request.length(i) - length) + " more bytes)");
    }
    if (shown < request.count()) {
      words.add("... (" + (request.count() - shown) + " more arguments)");
    }
    return words;
  }

  public void add(
      Command command, Request request, long seconds, long micros, String address, String name) {
    newestFirst.push(
        new Entry(
            nextId++,
            seconds,
            micros,
            words(command, request, MAX_WORDS, MAX_WORD_BYTES),
            address,
            name));
  }

  public void trimTo(long length) {
    while (newestFirst.size() > length) {
      newestFirst.removeLast();
    }
  }

  public int size() {
    return newestFirst.size();
  }

  public void reply(Reply reply, long count) {
    reply.array(Math.min(count, size()));
    newestFirst.stream()
        .limit(count)
        .forEach(entry -> {
          reply.array(6);
          LongStream.of(entry.id, entry.seconds, entry.micros).forEach(reply::integer);
          reply.array(entry.words.size());
          entry.words.forEach(reply::bulk);
          reply.bulk(entry.address);
          reply.bulk(entry.name);
        });
  }
}
