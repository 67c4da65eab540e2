package dev.curia.verification.redis;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends the same random requests to Redis and to Curia, and finds the first unlike replies. */
final class Comparison {
  private static final Set<String> UNORDERED =
      Set.of("smembers", "sunion", "sinter", "sdiff", "keys", "hkeys", "hvals");

  private static final Pattern ODD_SCORE = Pattern.compile("-0|-?[\\d.]{17,}(e.*)?");

  /** Generated lifetimes lie much further apart than this, and a run takes much less. */
  private static final long LIFETIME_TOLERANCE_MILLIS = 1_000_000;

  private final RespClient redis;
  private final RespClient curia;

  /** The commands of the open transaction, whose replies EXEC gives. */
  private final List<String> queued = new ArrayList<>();

  Comparison(RespClient redis, RespClient curia) {
    this.redis = redis;
    this.curia = curia;
  }

  /** Empties both servers, and sends about this many requests in pipelines. */
  void run(long seed, int requests) throws IOException {
    Random random = new Random(seed);
    CommandGenerator generator = CommandGenerator.comparable(random);
    for (RespClient client : List.of(redis, curia)) {
      for (String request :
          List.of("reset", "flushall", "script flush", "hello " + (2 + seed % 2))) {
        client.call(request.split(" ", -1));
      }
    }
    for (int sent = 0; sent < requests; ) {
      List<List<String>> pipeline =
          Stream.generate(generator::next)
              .limit(1 + random.nextInt(1 << random.nextInt(7)))
              .toList();
      List<RespValue> expected = redis.pipeline(pipeline);
      List<RespValue> actual = curia.pipeline(pipeline);
      for (int i = 0; i < pipeline.size(); i++, sent++) {
        String command = pipeline.get(i).get(0);
        if (!alike(command, expected.get(i), actual.get(i))) {
          throw new AssertionError(
              "seed %d, request %d: %s %s%nRedis: %s%nCuria: %s"
                  .formatted(seed, sent, pipeline.get(i), queued, expected.get(i), actual.get(i)));
        }
        if (expected.get(i).toString().equals("+QUEUED")) {
          queued.add(command);
        } else if (command.equals("exec") || command.equals("discard")) {
          queued.clear();
        }
      }
    }
  }

  private boolean alike(String command, RespValue expected, RespValue actual) {
    int size = expected.elements().size();
    if (expected.equals(actual)) {
      return true;
    }
    if (expected.type() != actual.type() || size != actual.elements().size()) {
      return false;
    }
    if (expected.type() == '-') {
      // Errors from within a script keep their codes, but not Redis 7's wording.
      return expected.text().contains("@user_script") && code(expected).equals(code(actual));
    }
    if (command.matches("b?z.*|eval.*")) {
      return sameScores(expected, actual);
    }
    return switch (command) {
      case "exec" ->
          size > 0
              && IntStream.range(0, size)
                  .allMatch(i ->
                      alike(queued.get(i), expected.elements().get(i), actual.elements().get(i)));
      case "ttl", "expiretime" -> closeInTime(expected, actual, 1000);
      case "pttl", "pexpiretime" -> closeInTime(expected, actual, 1);
      case "hgetall" -> sorted(expected, 2).equals(sorted(actual, 2));
      default -> UNORDERED.contains(command) && sorted(expected, 1).equals(sorted(actual, 1));
    };
  }

  /** Redis drops the sign of zero in small sets, and may print more digits than it needs. */
  private static boolean sameScores(RespValue expected, RespValue actual) {
    if (expected.type() != actual.type()
        || expected.elements().size() != actual.elements().size()) {
      return false;
    }
    if (Stream.of(expected, actual).anyMatch(reply -> ODD_SCORE.matcher(reply.text()).matches())) {
      return new BigDecimal(expected.text()).doubleValue()
          == new BigDecimal(actual.text()).doubleValue();
    }
    return expected.text().equals(actual.text())
        && IntStream.range(0, expected.elements().size())
            .allMatch(i -> sameScores(expected.elements().get(i), actual.elements().get(i)));
  }

  private static String code(RespValue error) {
    return error.text().split(" ", 2)[0];
  }

  private static boolean closeInTime(RespValue expected, RespValue actual, int unitMillis) {
    long first = Long.parseLong(expected.text());
    long second = Long.parseLong(actual.text());
    return first > 0
        && second > 0
        && Math.abs(first - second) < LIFETIME_TOLERANCE_MILLIS / unitMillis;
  }

  private static List<List<RespValue>> sorted(RespValue reply, int groupSize) {
    List<RespValue> elements = reply.elements();
    return IntStream.range(0, elements.size() / groupSize)
        .mapToObj(i -> elements.subList(i * groupSize, (i + 1) * groupSize))
        .sorted(Comparator.comparing(List::toString))
        .toList();
  }
}
