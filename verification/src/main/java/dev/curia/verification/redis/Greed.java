package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.client.Clients;
import dev.curia.redis.command.Command;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * Bursts of requests that ask for as much work and memory as they can. It takes the commands from
 * the table, so a new one is covered as soon as it is there: from its template if it has one, and
 * else from its arity.
 */
public final class Greed {
  /** These are meant to end other clients' connections, or to change the cluster. */
  private static final Set<String> SPARED = Set.of("client|kill", "curia|add", "curia|remove");

  private static final int EXAMPLES = 40;
  private static final Map<Command, List<List<String>>> EXAMPLES_BY_COMMAND = examples();

  /** The keys that templates mostly use, by the command that makes them large. */
  private static final Map<String, String> FILLED =
      new TreeMap<>(
          Map.of(
              "list0",
              "rpush",
              "set0",
              "sadd",
              "hash0",
              "hset",
              "zset0",
              "zadd",
              "equal-scores",
              "zadd"));

  private static final List<String> NUMBERS =
      List.of(
          "0",
          "-1",
          "1",
          "100000",
          "-100000",
          "4000000",
          "30000000",
          "268435455",
          "2147483647",
          "-9000000000",
          "9223372036854775807",
          "1e308",
          "1.2345678901234567e-300",
          "-inf",
          "+inf",
          "-",
          "+");

  private static final List<String> SCRIPTS =
      List.of(
          "while true do end",
          "local t = {} for i = 1, 1e9 do t[i] = {i} end",
          "local s = 'x' while true do s = s .. s end",
          "for i = 1, 1e9 do redis.call('set', 'many' .. i, i) end",
          "for i = 1, 1e9 do redis.call('publish', 'a', string.rep('m', 1000)) end",
          "redis.call('zremrangebyrank', 'zset0', 0, 0) for i = 1, 20000 do redis.call('zadd', 'zset0', i, math.random()) end",
          "local t = {} for i = 1, 1e9 do t[i] = redis.call('get', 'string0') end",
          "return {string.rep('x', 4e6), redis.call('lrange', 'list0', 0, -1)}",
          "return string.find(string.rep('a', 40), string.rep('a*', 20) .. 'b')");

  private static final String REPEATING =
      "for i = 2, tonumber(ARGV[1]) do redis.pcall(unpack(ARGV, 2)) end return redis.pcall(unpack(ARGV, 2))";

  private final Random random;
  private final int maxBytes;
  private final List<Command> commands = commands();

  /** No burst has much more than this many bytes. */
  public Greed(Random random, int maxBytes) {
    this.random = random;
    this.maxBytes = maxBytes;
  }

  /** The commands that are drawn from. */
  public static List<Command> commands() {
    return Clients.COMMANDS.commands().stream()
        .filter(command -> !SPARED.contains(command.name()))
        .toList();
  }

  private static Map<Command, List<List<String>>> examples() {
    Map<Command, List<List<String>>> found = new HashMap<>();
    CommandGenerator generator = CommandGenerator.everything(new Random(0));
    for (int i = 0; i < 30_000; i++) {
      List<String> words = generator.next();
      try {
        List<List<String>> known =
            found.computeIfAbsent(
                Clients.COMMANDS.resolve(request(words)), first -> new ArrayList<>());
        if (known.size() < EXAMPLES) {
          known.add(words);
        }
      } catch (ErrorReply spoiled) {
        // It shows nothing of how the command is used.
      }
    }
    return found;
  }

  /** The request with these words. */
  public static Request request(List<String> words) {
    return Request.of(words.stream().map(word -> word.getBytes(ISO_8859_1)).toList());
  }

  /** Requests to send as one pipeline. */
  public List<List<String>> next() {
    return switch (random.nextInt(12)) {
      case 0, 1, 2 -> filling();
      case 3 -> repeated(List.of(List.of("eval", pick(SCRIPTS), "0")));
      default -> of(pick(commands));
    };
  }

  /** A burst around this command. */
  public List<List<String>> of(Command command) {
    List<String> words = inflated(command);
    // A second command can free what the first takes, or change what it works on.
    return repeated(
        random.nextInt(3) > 0
            ? List.of(words)
            : List.of(
                words,
                random.nextBoolean()
                    ? example(pick(commands))
                    : List.of("del", words.get(Math.min(1, words.size() - 1)))));
  }

  /** Makes the data large in one way or another, or seldom empties it. */
  public List<List<String>> filling() {
    int kind = random.nextInt(40);
    if (kind == 0) {
      return List.of(List.of("flushall"), List.of("script", "flush"));
    } else if (kind > 35) {
      String times = String.valueOf(size(20_000));
      return List.of(
          List.of("xgroup", "create", "stream0", "g", "0", "mkstream"),
          List.of(
              "eval",
              REPEATING,
              "0",
              times,
              "xadd",
              "stream0",
              "9-*",
              "a",
              text(size(maxBytes / 2_000))),
          List.of("xreadgroup", "group", "g", "x", "count", times, "streams", "stream0", ">"));
    } else if (kind < 6) {
      return List.of(
          List.of(
              "set",
              pick(List.of("string0", "{tag}string1", "large" + random.nextInt(40))),
              text(size(maxBytes))));
    }
    String key = pick(List.copyOf(FILLED.keySet()));
    String command = kind < 12 ? "mset" : Objects.requireNonNull(FILLED.get(key));
    int length = random.nextInt(3) > 0 ? 0 : size(maxBytes / 4);
    List<String> words = new ArrayList<>(kind < 12 ? List.of(command) : List.of(command, key));
    for (int left = Math.max(1, Math.min(30_000, maxBytes / (40 + length))); left > 0; left--) {
      String name = text(length) + random.nextInt(1_000_000);
      switch (command) {
        case "zadd" ->
            words.addAll(List.of(key.equals("zset0") ? "" + random.nextDouble() : "0", name));
        case "hset", "mset" ->
            words.addAll(random.nextBoolean() ? List.of(name, "1") : List.of("f" + left, name));
        default -> words.add(name);
      }
    }
    return random.nextInt(4) > 0 ? List.of(words) : List.of(List.of("del", key), words);
  }

  private List<String> example(Command command) {
    List<List<String>> known = EXAMPLES_BY_COMMAND.get(command);
    if (known != null) {
      return pick(known);
    }
    List<String> words = new ArrayList<>(List.of(command.name().split("\\|", -1)));
    int count = Math.abs(command.arity()) + (command.arity() < 0 ? random.nextInt(3) : 0);
    while (words.size() < count) {
      words.add(
          pick(List.of("a", "*", "*a*b", "1", "3", "string0", "list0", "set0", "hash0", "zset0")));
    }
    return words;
  }

  private List<String> inflated(Command command) {
    List<String> words = new ArrayList<>(example(command));
    int first = command.name().contains("|") ? 2 : 1;
    for (int i = first; i < words.size(); i++) {
      if (words.get(i).matches("[-(\\[]?[\\d.]+") && random.nextBoolean()) {
        words.set(i, pick(NUMBERS));
      } else if (words.get(i).contains("*") && random.nextBoolean()) {
        words.set(
            i, pick(List.of("*", "*" + "a".repeat(4000) + "b", "*[" + "b".repeat(4000) + "]")));
      }
    }
    if (words.size() > first && random.nextInt(4) == 0) {
      words.set(random.nextInt(first, words.size()), text(size(maxBytes)));
    } else if (words.size() > first && command.arity() < 0 && random.nextInt(3) == 0) {
      lengthen(words, first);
    }
    return words;
  }

  /** Repeats the last word or two, as they are or each with a new name. */
  private void lengthen(List<String> words, int first) {
    List<String> tail =
        List.copyOf(
            words.subList(Math.max(first, words.size() - random.nextInt(1, 3)), words.size()));
    boolean distinct = random.nextBoolean();
    int counted = words.size();
    for (int left = size(maxBytes / (bytes(tail) + 16)); left > 0; left--) {
      for (String word : tail) {
        words.add(distinct ? word + left : word);
      }
    }
    // The number of keys, where a command has one, must grow with them.
    for (int i = first; i < Math.min(first + 2, counted); i++) {
      if (words.get(i).equals(String.valueOf(counted - i - 1))) {
        words.set(i, String.valueOf(words.size() - i - 1));
      }
    }
  }

  private List<List<String>> repeated(List<List<String>> requests) {
    int bytes = requests.stream().mapToInt(Greed::bytes).sum();
    int times = size(Math.min(20_000, maxBytes / bytes));
    int form = random.nextInt(4);
    if (form == 0 && requests.get(0).size() < 4_000) {
      List<String> script = new ArrayList<>(List.of("eval", REPEATING, "0", "" + size(1_000_000)));
      script.addAll(requests.get(0));
      return List.of(script);
    }
    List<List<String>> burst = new ArrayList<>();
    Collections.nCopies(times, requests).forEach(burst::addAll);
    if (form == 1) {
      burst.add(0, List.of("multi"));
      burst.add(List.of("exec"));
    }
    return List.copyOf(burst);
  }

  private static int bytes(List<String> words) {
    return words.stream().mapToInt(word -> word.length() + 8).sum();
  }

  /** From 1 to about this, with every order of magnitude as likely, and the largest more so. */
  private int size(int most) {
    return (int) Math.pow(Math.max(1, most), Math.min(1, 1.15 * random.nextDouble()));
  }

  private static String text(int length) {
    return "a".repeat(length);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
