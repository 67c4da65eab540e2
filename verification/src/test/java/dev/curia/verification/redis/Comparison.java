package dev.curia.verification.redis;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Sends Curia the requests that Redis was sent, and finds the first unlike replies. */
final class Comparison {
  private static final Set<String> UNORDERED =
      Set.of("smembers", "sunion", "sinter", "sdiff", "keys", "hkeys", "hvals");

  private static final Pattern ODD_SCORE = Pattern.compile("-0|-?[\\d.]{17,}(e.*)?");

  /** Generated lifetimes lie much further apart than this, and a run takes much less. */
  private static final long LIFETIME_TOLERANCE_MILLIS = 1_000_000;

  /** The fields of XINFO that depend on the time, or on how Redis holds a stream. */
  private static final Pattern UNSTEADY =
      Pattern.compile("idle|inactive|(seen|active)-time|radix-tree-.*");

  private final RespClient curia;

  /** How long ago Redis replied. */
  private final Duration age;

  /** The commands of the open transaction, whose replies EXEC gives. */
  private final List<String> queued = new ArrayList<>();

  Comparison(RespClient curia, Duration age) {
    this.curia = curia;
    this.age = age;
  }

  /** Pipelines of about this many requests in all. The first empties the server. */
  static List<List<List<String>>> pipelines(
      Function<Random, CommandGenerator> kind, long seed, int requests) {
    Random random = new Random(seed);
    CommandGenerator generator = kind.apply(random);
    List<List<List<String>>> pipelines = new ArrayList<>();
    pipelines.add(
        Stream.of("reset", "flushall", "script flush", "hello " + (2 + seed % 2))
            .map(line -> List.of(line.split(" ", -1)))
            .toList());
    for (int count = 0; count < requests; count += pipelines.getLast().size()) {
      pipelines.add(
          Stream.generate(generator::next)
              .limit(1 + random.nextInt(1 << random.nextInt(7)))
              .toList());
    }
    return pipelines;
  }

  void check(List<List<String>> pipeline, List<RespValue> expected) throws IOException {
    List<RespValue> actual = curia.pipeline(pipeline);
    for (int i = 0; i < pipeline.size(); i++) {
      String command = pipeline.get(i).getFirst();
      if (!command.equals("hello") && !alike(command, expected.get(i), actual.get(i))) {
        throw new AssertionError(
            "%s %s%nRedis: %s%nCuria: %s"
                .formatted(pipeline.get(i), queued, expected.get(i), actual.get(i)));
      } else if (expected.get(i).toString().equals("+QUEUED")) {
        queued.add(command);
      } else if (List.of("exec", "discard", "reset").contains(command)) {
        queued.clear();
      }
    }
  }

  /** The reply, with only the sign of each number that depends on the time. */
  private static RespValue timeless(RespValue reply, boolean isPending) {
    List<RespValue> elements = new ArrayList<>();
    for (RespValue element : reply.elements()) {
      boolean isUnsteady =
          element.type() == ':'
              && (element.text().length() > 11
                  || (isPending && elements.size() == 2)
                  || (!elements.isEmpty()
                      && UNSTEADY.matcher(elements.getLast().text()).matches()));
      elements.add(
          isUnsteady
              ? new RespValue(':', element.text().startsWith("-") ? "-" : "+", List.of())
              : timeless(element, isPending));
    }
    return new RespValue(reply.type(), reply.text(), elements);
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
      // Errors from within a script, and for a subcommand that does not exist, keep only their
      // codes.
      return (expected.text().contains("@user_script")
              || expected.text().contains("unknown subcommand"))
          && code(expected).equals(code(actual));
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
      case "ttl" -> closeInTime(expected, actual, 1000, age.negated());
      case "pttl" -> closeInTime(expected, actual, 1, age.negated());
      case "expiretime" -> closeInTime(expected, actual, 1000, age);
      case "pexpiretime" -> closeInTime(expected, actual, 1, age);
      case "httl", "hexpiretime", "hpttl", "hpexpiretime" ->
          IntStream.range(0, size)
              .allMatch(i ->
                  alike(
                      command.substring(1), expected.elements().get(i), actual.elements().get(i)));
      case "xinfo", "xpending" ->
          timeless(expected, command.equals("xpending"))
              .equals(timeless(actual, command.equals("xpending")));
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

  /** The reply has drifted if a date was set and a lifetime is asked for, or the reverse. */
  private static boolean closeInTime(
      RespValue expected, RespValue actual, int unitMillis, Duration drift) {
    long first = Long.parseLong(expected.text());
    long second = Long.parseLong(actual.text());
    return first > 0
        && second > 0
        && LongStream.of(0, drift.toMillis() / unitMillis)
            .anyMatch(by -> Math.abs(first + by - second) < LIFETIME_TOLERANCE_MILLIS / unitMillis);
  }

  private static List<List<RespValue>> sorted(RespValue reply, int groupSize) {
    List<RespValue> elements = reply.elements();
    return IntStream.range(0, elements.size() / groupSize)
        .mapToObj(i -> elements.subList(i * groupSize, (i + 1) * groupSize))
        .sorted(Comparator.comparing(List::toString))
        .toList();
  }
}
