package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.lua.Script;
import java.util.Map;

/**
 * The shapes of requests, in the notation of {@link Expansion}. One that starts with {@code !} is
 * never spoiled, since it could then block, or meet a fault of Redis's. A repeated line is chosen
 * more.
 */
final class Templates {
  static final String COMPARABLE =
      """
      get STRING
      set STRING VALUE
      set COUNTER NUMBER
      set STRING VALUE [nx|xx] [get] [ex SECONDS|px MILLIS|exat DATE|pxat DATEMILLIS|keepttl]
      set STRING VALUE {nx|xx|get|keepttl|ex SECONDS|px MILLIS}
      (setnx|getset|append) STRING VALUE
      (setex STRING SECONDS|psetex STRING MILLIS) VALUE
      (getdel|strlen) STRING
      getex STRING [ex SECONDS|px MILLIS|exat DATE|pxat DATEMILLIS|persist]
      mget {KEY}
      (mset|msetnx) {STRING VALUE}
      (getrange|substr) STRING INDEX INDEX
      setrange STRING COUNT VALUE
      (incr|decr) COUNTER
      (incrby|decrby) COUNTER NUMBER
      !incrbyfloat fraction (FLOAT|junk|inf)
      lcs STRING STRING [len|idx] [minmatchlen COUNT] [withmatchlen]
      getbit STRING NUMBER
      setbit STRING NUMBER (0|1)
      !bitcount STRING [INDEX INDEX [bit|byte]|INDEX|junk 1|0 1 junk]

      (del|unlink|exists|touch) {KEY}
      (type|persist|ttl|pttl|expiretime|pexpiretime) KEY
      (rename|renamenx) KEY KEY
      copy KEY KEY [db (0|0|1)] [replace]
      move KEY (0|1|1)
      !(select (0|0|0|0|0|0|1|16|junk)|select 0|select 0|swapdb (0|1|junk) (0|1|2))
      restore KEY (0|MILLIS|DATEMILLIS absttl) (PAYLOAD|PAYLOAD|PAYLOAD|junk) [replace]
      !eval RECREATE 2 (STRING|HASH|LIST|SET|ZSET|STREAM) KEY
      !eval STRAY 1 COUNTER
      bitop (and|or|xor|not) STRING {STRING}
      !bitpos STRING (0|1|1|2) [INDEX [INDEX [bit|byte|junk]]]
      bitfield STRING {get WIDTH PLACE|(set|incrby) WIDTH PLACE NUMBER|overflow (wrap|sat|fail)} [incrby WIDTH PLACE NUMBER]
      bitfield_ro STRING {get WIDTH PLACE}
      xadd STREAM [nomkstream] [maxlen [=] NUMBER|minid ID] NEWID {MEMBER VALUE}
      xadd STREAM NEWID MEMBER VALUE
      xadd STREAM NEWID MEMBER VALUE
      xadd STREAM NEWID MEMBER VALUE
      (xlen STREAM|xdel STREAM {ID})
      xtrim STREAM (maxlen|minid) [=] (NUMBER|9) [limit COUNT]
      (xrange|xrevrange) STREAM (IDBOUND IDBOUND|- +|+ -) [count COUNT]
      !xsetid STREAM (ID|9-20) [entriesadded NUMBER] [maxdeletedid ID]
      !xread [count COUNT] [block 1] streams (STREAM (ID|0|$|>)|STREAM STREAM ID 0|STREAM)
      xgroup create STREAM GROUP (0|0|$|ID) [mkstream] [entriesread INDEX]
      xgroup create STREAM GROUP 0
      xgroup (setid STREAM GROUP (0|$|ID) [entriesread COUNT]|(createconsumer|delconsumer) STREAM GROUP READER|destroy STREAM GROUP)
      !xreadgroup group GROUP READER [count COUNT] [block 1] [noack] streams (STREAM (>|>|0|ID|$)|STREAM STREAM > 0)
      !xreadgroup group GROUP READER count 2 streams STREAM >
      xack STREAM GROUP {ID}
      !xpending STREAM GROUP [[idle (0|MILLIS)] (IDBOUND IDBOUND|- +) COUNT [READER]]
      !xclaim STREAM GROUP READER (0|0|100000|junk) {ID} [idle MILLIS|time 1000] [retrycount COUNT] [force] [justid] [lastid ID]
      !xautoclaim STREAM GROUP READER (0|0|100000) (-|IDBOUND) [count COUNT] [justid]
      xinfo (stream STREAM [full [count COUNT]]|groups STREAM|consumers STREAM GROUP)
      pubsub (numsub {MEMBER}|shardnumsub MEMBER|numpat|channels|shardchannels)
      (expire KEY SECONDS|pexpire KEY MILLIS) [nx|xx]
      (expireat KEY DATE|pexpireat KEY DATEMILLIS) [nx|xx] [gt|lt]
      keys PATTERN
      (sort|sort_ro) (LIST|ZSET) [limit INDEX INDEX] [asc|desc] [get #] [get string*]
      sort LIST [by nosort|by weight*] [desc] store LIST
      !set (weight1|weight2|weighta) NUMBER

      (hset|hmset) HASH {MEMBER VALUE}
      hset HASH {MEMBER NUMBER}
      hsetnx HASH MEMBER VALUE
      (hget|hstrlen|hexists) HASH MEMBER
      (hmget|hdel) HASH {MEMBER}
      (hlen|hkeys|hvals|hgetall) HASH
      hincrby HASH MEMBER NUMBER
      !hincrbyfloat HASH fraction (FLOAT|junk|inf)

      (lpush|rpush) LIST {MEMBER}
      (lpush|rpush) LIST {MEMBER} {NUMBER}
      (lpush|rpush) LIST {NUMBER}
      (lpushx|rpushx) LIST {MEMBER}
      (lpop|rpop) LIST [COUNT]
      lmpop (1 LIST|2 LIST LIST) (left|right) [count COUNT]
      lmove LIST LIST (left|right) (left|right)
      rpoplpush LIST LIST
      !(blpop|brpop) {LIST} (0.001|0.001|-1|junk)
      !blmpop 0.001 (1 LIST|2 LIST LIST) (left|right) [count COUNT]
      !(blmove LIST LIST (left|right) (left|right)|brpoplpush LIST LIST) 0.001
      (llen LIST|lindex LIST INDEX)
      (lrange|ltrim) LIST INDEX INDEX
      lrange LIST 0 -1
      lpos LIST MEMBER [rank INDEX] [count COUNT] [maxlen COUNT]
      !(lset|lrem) LIST (INDEX|INDEX|INDEX|junk) MEMBER
      linsert LIST (before|after) MEMBER MEMBER

      sadd SET {MEMBER}
      sadd SET {MEMBER} {MEMBER}
      (srem|smismember) SET {MEMBER}
      (scard|smembers) SET
      sismember SET MEMBER
      smove SET SET MEMBER
      (sunion|sinter|sdiff) {SET}
      (sunionstore|sinterstore|sdiffstore) SET {SET}
      sintercard (1 SET|2 SET SET) [limit COUNT]

      zadd ZSET {SCORE MEMBER}
      zadd ZSET {SCORE MEMBER} {NUMBER NUMBER}
      zadd ZSET [nx|xx] [gt|lt] [ch] [incr] SCORE MEMBER [SCORE MEMBER]
      zincrby ZSET SCORE MEMBER
      (zrem|zmscore) ZSET {MEMBER}
      (zcard ZSET|zscore ZSET MEMBER)
      (zrank|zrevrank) ZSET MEMBER [withscore]
      (zpopmin|zpopmax) ZSET [COUNT]
      zmpop (1 ZSET|2 ZSET ZSET) (min|max) [count COUNT]
      !(bzpopmin|bzpopmax) {ZSET} 0.001
      !bzmpop 0.001 (1 ZSET|2 ZSET ZSET) (min|max) [count COUNT]
      zrange ZSET 0 -1 withscores
      (zrange|zrevrange) ZSET INDEX INDEX [rev] [withscores]
      zrange ZSET BOUND BOUND byscore [rev] [limit INDEX INDEX] [withscores]
      (zrangebyscore|zrevrangebyscore) ZSET BOUND BOUND [withscores] [limit INDEX INDEX]
      zrangestore ZSET ZSET (INDEX INDEX|BOUND BOUND byscore) [rev] [limit COUNT COUNT]
      (zcount|zremrangebyscore) ZSET BOUND BOUND
      zremrangebyrank ZSET INDEX INDEX
      !zadd LEX {0 MEMBER}
      !zrange LEX NAMEBOUND NAMEBOUND bylex [rev] [limit INDEX INDEX]
      !(zrangebylex|zrevrangebylex) LEX NAMEBOUND NAMEBOUND [limit INDEX INDEX]
      !(zlexcount|zremrangebylex) LEX NAMEBOUND NAMEBOUND
      (zunion|zinter) 2 ZSET (ZSET|SET) [weights FLOAT FLOAT] [aggregate (sum|min|max)] [withscores]
      (zunionstore|zinterstore) ZSET 2 ZSET (ZSET|SET) [weights FLOAT FLOAT] [aggregate (min|max)]
      (zdiff 2 ZSET ZSET [withscores]|zdiffstore ZSET 2 ZSET SET|zintercard 2 ZSET SET [limit COUNT])

      !multi
      !(multi|exec|discard|unwatch)
      watch {KEY}
      !(eval|eval_ro) (UNLOCK 1 STRING VALUE|TRANSFER 2 LIST SET|SUMMARY 1 ZSET)
      !eval (UNLOCK 1 STRING VALUE|TRANSFER 2 LIST SET|SUMMARY 1 ZSET)
      !(evalsha|evalsha_ro) (#UNLOCK 1 STRING VALUE|#TRANSFER 2 LIST SET|#SUMMARY 1 ZSET)
      !script (load UNLOCK|exists #UNLOCK #TRANSFER|exists #SUMMARY|flush|kill)
      (publish|spublish) MEMBER VALUE
      (ping [VALUE]|echo VALUE|nonsense MEMBER)
      !function flush [sync|junk]
      """;

  /**
   * What Redis has gained since 7.2. Its errors for malformed ones differ from release to release.
   */
  static final String NEWER =
      """
      !hset HASH {MEMBER VALUE}
      !hset HASH {MEMBER NUMBER}
      !(hincrby HASH MEMBER NUMBER|hdel HASH MEMBER|hgetall HASH|hlen HASH|del HASH|rename HASH HASH|copy HASH HASH replace)
      !(hexpire HASH SECONDS|hpexpire HASH (MILLIS|0)) [nx|xx] fields (1 MEMBER|2 MEMBER MEMBER)
      !(hexpireat HASH DATE|hpexpireat HASH DATEMILLIS) [nx|xx|gt|lt] fields (1 MEMBER|2 MEMBER MEMBER)
      !(httl|hpttl|hexpiretime|hpexpiretime|hpersist|hgetdel) HASH fields (1 MEMBER|3 MEMBER MEMBER MEMBER)
      !hgetex HASH [ex SECONDS|px MILLIS|exat DATE|pxat DATEMILLIS|persist] fields (1 MEMBER|2 MEMBER MEMBER)
      !hsetex HASH [fnx|fxx] [ex SECONDS|px MILLIS|exat DATE|keepttl] fields (1 MEMBER VALUE|2 MEMBER VALUE MEMBER VALUE)
      !eval RECREATE 2 HASH HASH
      !set STRING VALUE [(ifeq|ifne) VALUE] [get] [ex SECONDS]
      !(get STRING|xadd STREAM NEWID MEMBER VALUE|xread streams STREAM +)
      """;

  static final String UNPREDICTABLE =
      """
      set STRING VALUE [nx] px MOMENT
      pexpire KEY MOMENT [gt|lt]
      hpexpire HASH MOMENT fields (1 MEMBER|2 MEMBER MEMBER)
      xadd STREAM [maxlen ~ COUNT] * MEMBER VALUE
      (dump KEY|object (encoding|refcount|idletime|freq) KEY)
      !acl (setuser (u|v) {on|off|+get|-@all|~a*|&c|reset|nopass}|deluser u v)
      !(xread block 50 streams STREAM $|xreadgroup group GROUP READER block 50 streams STREAM >)
      pexpire KEY MOMENT
      !spop SET [COUNT]
      !srandmember SET [INDEX]
      !(hrandfield HASH [INDEX [withvalues]]|zrandmember ZSET [INDEX [withscores]])
      scan (0|2000000000) [match PATTERN] [count COUNT] [type list]
      (sscan SET|hscan HASH|zscan ZSET) COUNT [match PATTERN]
      sort SET alpha [by string*] store LIST
      (zrangebylex|zremrangebylex) ZSET NAMEBOUND NAMEBOUND
      (randomkey|dbsize|time|memory usage KEY|script show #UNLOCK)
      !(blpop {LIST}|bzpopmin {ZSET}|brpoplpush LIST LIST) 0.05
      !eval (GAMBLE 3 SET HASH STRING|SURVEY 0)
      !config (set notify-keyspace-events (KEA|Ex|K)|get notify*|get maxmemory)
      !(dbsize|dbsize|dbsize|dbsize|dbsize|dbsize|flushall|flushdb)
      """;

  private static final Map<String, String> SCRIPTS =
      Map.of(
          "UNLOCK",
          "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end",
          "TRANSFER",
          """
          local element = redis.call('lpop', KEYS[1])
          return {element, element and redis.pcall('sadd', KEYS[2], element)}\
          """,
          "RECREATE",
"""
local payload = redis.call('dump', KEYS[1])
return payload and redis.call('restore', KEYS[2], 0, payload, 'replace')\
""",
          "STRAY",
"""
local function count(...) return redis.call('incrby', KEYS[1] .. ':strayed', unpack(arg)) end
return count(2)\
""",
          "SUMMARY",
          "return {redis.call('zrange', KEYS[1], 0, 2, 'withscores'), redis.call('type', KEYS[1])}",
          "GAMBLE",
          """
          local seen = {}
          for _, member in ipairs(redis.call('smembers', KEYS[1])) do seen[member] = math.random(9) end
          for member, number in pairs(seen) do redis.call('hset', KEYS[2], member, number) end
          local choice = redis.call('srandmember', KEYS[1]) or redis.call('time')[2]
          return redis.call('set', KEYS[3], choice .. redis.call('pttl', KEYS[3]))\
          """,
          "SURVEY",
          """
          local keys = table.concat(redis.call('keys', '*'), ' ')
          local heard = redis.call('publish', 'a', keys)
          return redis.call('mset', 'string0', keys, 'counter0', redis.call('dbsize') + heard)\
          """);

  private Templates() {}

  /** The script of this name, its digest if the name follows {@code #}, or else the word itself. */
  static String script(String word) {
    String digested = word.startsWith("#") ? SCRIPTS.get(word.substring(1)) : null;
    return digested == null
        ? SCRIPTS.getOrDefault(word, word)
        : Script.sha(digested.getBytes(ISO_8859_1));
  }
}
