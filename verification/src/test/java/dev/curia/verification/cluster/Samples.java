package dev.curia.verification.cluster;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.args.ListDirection;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.SetParams;

/** Keys of every type, written in every way whose replay a later release must get right. */
final class Samples {
  private static final String SCRIPT =
      "redis.call('hset', KEYS[1], 'at', redis.call('time')[1], 'luck', math.random(1000000))"
          + " return redis.call('hincrby', KEYS[1], 'runs', 1)";

  private Samples() {}

  /** Writes one set of them, under this name. */
  static void write(Server server, String name) {
    String prefix = "sample:" + name + ":";
    try (Jedis jedis = server.connect()) {
      writeValues(jedis, prefix);
      writeExpiries(jedis, prefix);
      writeTransactions(jedis, prefix);
      jedis.evalsha(jedis.scriptLoad(SCRIPT), 1, prefix + "scripted");
      jedis.eval(SCRIPT, 1, prefix + "scripted");
      String failing = "redis.call('set', KEYS[1], 'half done') return redis.call('incr', KEYS[1])";
      assertThatThrownBy(() -> jedis.eval(failing, 1, prefix + "failed script"))
          .isInstanceOf(JedisDataException.class);
    }
  }

  /** The value and deadline of each, and whether the script is still known. */
  static Map<String, Object> read(Server server) {
    return server.eventually(jedis -> {
      Map<String, Object> all = new TreeMap<>();
      for (String key : jedis.keys("sample:*")) {
        all.put(key, List.of(value(jedis, key), jedis.pexpireTime(key)));
      }
      String sha = (String) jedis.eval("return redis.sha1hex(ARGV[1])", 0, SCRIPT);
      all.put("the script is known", jedis.scriptExists(sha));
      return all;
    });
  }

  private static void writeValues(Jedis jedis, String prefix) {
    jedis.set(prefix + "string", "grün");
    jedis.append(prefix + "string", "x".repeat(5_000));
    jedis.incrBy(prefix + "counter", 41);
    jedis.incrByFloat(prefix + "float", 0.1);
    jedis.setbit(prefix + "bits", 1_001, true);
    jedis.hset(prefix + "hash", Map.of("one", "1", "two", "2"));
    jedis.hdel(prefix + "hash", "one");
    jedis.rpush(prefix + "list", "3", "1", "2", "4");
    jedis.blmove(prefix + "list", prefix + "moved", ListDirection.LEFT, ListDirection.RIGHT, 1);
    jedis.sort(prefix + "list", prefix + "sorted list");
    jedis.zadd(prefix + "sorted set", Map.of("low", -1.5, "middle", 0.0, "high", 1e100));
    jedis.zpopmin(prefix + "sorted set");
    jedis.sadd(
        prefix + "set", IntStream.range(0, 200).mapToObj(i -> "m" + i).toArray(String[]::new));
    // A replay must draw the same members.
    jedis.spop(prefix + "set", 100);
    jedis.copy(prefix + "hash", prefix + "copy", false);
    jedis.rename(prefix + "copy", prefix + "renamed");
    jedis.set(prefix + "deleted", "v");
    jedis.del(prefix + "deleted");
  }

  private static void writeExpiries(Jedis jedis, String prefix) {
    jedis.set(prefix + "lease", "first", SetParams.setParams().nx().ex(3_600));
    jedis.set(prefix + "lease", "second", SetParams.setParams().nx().ex(7_200));
    jedis.expire(prefix + "hash", 3_600);
    jedis.set(prefix + "persisted", "v", SetParams.setParams().ex(3_600));
    jedis.persist(prefix + "persisted");
    // A replay must see the key expire between the same two commands.
    jedis.set(prefix + "reborn", "100", SetParams.setParams().px(50));
    patiently("expiry").until(() -> jedis.incr(prefix + "reborn") == 1);
  }

  private static void writeTransactions(Jedis jedis, String prefix) {
    for (boolean disturbed : List.of(false, true)) {
      jedis.watch(prefix + "counter");
      if (disturbed) {
        jedis.incr(prefix + "counter");
      }
      try (Transaction transaction = jedis.multi()) {
        transaction.incr(prefix + "counter");
        transaction.rpush(prefix + "transactions", "disturbed: " + disturbed);
        assertThat(transaction.exec() == null).as("aborted").isEqualTo(disturbed);
      }
    }
  }

  private static Object value(Jedis jedis, String key) {
    return switch (jedis.type(key)) {
      case "hash" -> jedis.hgetAll(key);
      case "list" -> jedis.lrange(key, 0, -1);
      case "set" -> jedis.smembers(key);
      case "zset" -> jedis.zrangeWithScores(key, 0, -1);
      default -> jedis.get(key);
    };
  }
}
