package dev.curia.redis.command.family;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Setting;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Glob;
import dev.curia.redis.resp.Request;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** CONFIG GET and CONFIG SET. What is set is part of the replicated state. */
final class ConfigCommands {
  private static final String MAX_MEMORY = "maxmemory";

  /** How Curia always behaves, in Redis's words. */
  private static final Map<String, String> FIXED =
      Map.ofEntries(
          entry("appendfsync", "always"),
          entry("appendonly", "yes"),
          entry("cluster-enabled", "no"),
          entry("databases", String.valueOf(StoredKeys.DATABASES)),
          entry("maxmemory-policy", "noeviction"),
          entry("proto-max-bulk-len", String.valueOf(Request.MAX_BYTES)),
          entry("save", ""),
          entry("tcp-keepalive", "300"),
          entry("timeout", "0"));

  /** Redis's thresholds between encodings. Only OBJECT ENCODING depends on them. */
  private static final Map<String, String> THRESHOLDS =
      Map.ofEntries(
          entry("hash-max-listpack-entries", "128"),
          entry("hash-max-listpack-value", "64"),
          entry("list-compress-depth", "0"),
          entry("list-max-listpack-size", "-2"),
          entry("set-max-intset-entries", "512"),
          entry("set-max-listpack-entries", "128"),
          entry("set-max-listpack-value", "64"),
          entry("zset-max-listpack-entries", "128"),
          entry("zset-max-listpack-value", "64"));

  private static final NavigableSet<String> NAMES = new TreeSet<>(FIXED.keySet());

  static {
    Stream.of(MAX_MEMORY, EventClass.SETTING).forEach(NAMES::add);
    Stream.of(Setting.values()).forEach(setting -> NAMES.add(setting.word));

    for (String name : THRESHOLDS.keySet()) {
      NAMES.add(name);
      NAMES.add(name.startsWith("set-") ? name : name.replace("listpack", "ziplist"));
    }
  }

  private ConfigCommands() {}

  private static String canonical(String name) {
    return name.replace("ziplist", "listpack");
  }

  static void get(Call call) {
    NavigableSet<String> wanted = new TreeSet<>();
    for (int i = 2; i < call.args.count(); i++) {
      Glob pattern =
          new Glob(call.args.text(i).toLowerCase(Locale.ROOT).getBytes(ISO_8859_1), call.budget);
      NAMES.stream()
          .filter(name -> pattern.matches(name.getBytes(ISO_8859_1)))
          .forEach(wanted::add);
    }
    call.reply.map(wanted.size());
    for (String name : wanted) {
      call.reply.bulk(name);
      Setting setting = Setting.named(name);
      if (name.equals(MAX_MEMORY)) {
        call.reply.bulk(call.execution.room.limitBytes());
      } else if (setting != null) {
        call.reply.bulk(setting.text(call.db.settings()));
      } else {
        String initial = FIXED.getOrDefault(name, THRESHOLDS.getOrDefault(canonical(name), ""));
        call.reply.bulk(call.db.settings().text(canonical(name), initial));
      }
    }
  }

  static void set(Call call) {
    if (call.args.count() % 2 == 1) {
      throw ErrorReply.syntax();
    }
    Map<String, String> changes = new LinkedHashMap<>();
    for (int i = 2; i < call.args.count(); i += 2) {
      String name = call.args.word(i);
      Setting setting = Setting.named(name);
      if (!NAMES.contains(name) || (setting != null && call.execution.isFirstVersion)) {
        throw new ErrorReply(
            "ERR Unknown option or number of arguments for CONFIG SET - '" + name + "'");
      } else if (setting != null) {
        if (!setting.accepts(call.args.word(i + 1))) {
          throw failed(name, "the value is malformed or out of range");
        }
        changes.put(name, call.args.word(i + 1));
      } else if (name.equals(EventClass.SETTING)) {
        changes.put(name, EventClass.normalize(call.args.excerpt(i + 1)));
      } else if (THRESHOLDS.containsKey(canonical(name))) {
        changes.put(canonical(name), String.valueOf(call.args.integer(i + 1)));
      } else if (!call.args.word(i + 1).equals(FIXED.get(name))) {
        throw failed(name, "can't set immutable config");
      }
    }
    changes.forEach((name, value) -> call.db.changeSetting(name, value.getBytes(ISO_8859_1)));
    call.reply.ok();
  }

  private static ErrorReply failed(String name, String why) {
    return new ErrorReply(
        "ERR CONFIG SET failed (possibly related to argument '" + name + "') - " + why);
  }

  /** One of the thresholds between encodings. */
  static long threshold(Call call, String name) {
    return Long.parseLong(call.db.settings().text(name, requireNonNull(THRESHOLDS.get(name))));
  }
}
