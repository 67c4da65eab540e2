package dev.curia.verification.redis;

import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Requests for a few connections that contend for the same keys, which chance seldom brings. */
public final class Races {
  /** A paragraph is a race, and a line one connection's {@link Expansion}s. */
  private static final String USUAL =
      """
      watch stock; get stock; multi; (incr stock|set STRING VALUE); exec
      watch stock [jobs]; multi; (incr stock|get stock); exec; get stock
      (incr stock|del stock|append stock 1|setbit stock 7 1|set stock 1 [px MOMENT]|flushall); get stock

      set stock 1; watch stock; multi; incr COUNTER; exec
      (append stock 1|setrange stock 0 2|pexpire stock MOMENT|rename stock STRING|watch stock)
      (get stock|eval UNLOCK 1 stock 1); (set stock 1|get stock)

      rpush jobs MEMBER; watch jobs ranks; llen jobs; multi; rpush done MEMBER; exec
      (rpush jobs MEMBER|lpop jobs|lset jobs 0 MEMBER|zadd ranks SCORE MEMBER|watch ranks)

      (blpop|brpop) [done] jobs WAIT; llen jobs
      (blmove jobs done left right WAIT|blmpop WAIT 2 done jobs left [count 2]|blpop done WAIT)
      rpush jobs {NUMBER}; [lpop jobs]; lrange jobs 0 -1

      incr stock; brpoplpush jobs done WAIT; incr stock
      blpop done jobs WAIT
      multi; lpush jobs NUMBER; [lpop jobs]; exec; (lpush jobs NUMBER|rename LIST jobs)

      blpop done jobs 0
      blpop jobs 0
      blpop done 0
      get stock; multi; rpush done NUMBER; rpush jobs NUMBER; exec

      [xgroup create log g $ mkstream]; xreadgroup group g x count 1 block WAITMILLIS streams log >; xpending log g
      (xread block WAITMILLIS streams log $|xreadgroup group g y block WAITMILLIS streams log >); xlen log
      xadd log * a 1; [xadd log maxlen 2 * a 2]; [xautoclaim log g z 0 -|del log|xgroup destroy log g]

      eval STRAY 1 stock; get stock:strayed
      (incr stock:strayed|eval STRAY 1 stock|move stock:strayed 1)
      select 1; incr stock; [swapdb 0 1|flushdb]; multi; select 0; incr stock; exec; get stock

      (bzpopmin ranks WAIT|bzmpop WAIT 1 ranks max); zcard ranks
      (bzpopmax ranks WAIT|zpopmin ranks)
      (zadd ranks {SCORE MEMBER}|zunionstore ranks 1 ZSET)

      (dbsize|dbsize|keys *|scan 0 [count COUNT]|randomkey|eval SURVEY 0|flushall); dbsize
      mset {STRING VALUE}; del {KEY}
      sadd SET MEMBER; (dbsize|randomkey|sort SET alpha get string*)

      rpush jobs {MEMBER}; (eval TRANSFER|evalsha #TRANSFER) 2 jobs SET; llen jobs
      incr stock; eval_ro TRANSFER 2 jobs SET; incr stock; evalsha #UNLOCK 1 stock 2
      script (flush|load TRANSFER|load UNLOCK); script exists #TRANSFER #UNLOCK
      """;

  /** A unit stops early after this much new data, or this long a reply. */
  private static final String HUGE =
      """
      incr stock; setrange huge 4200000 x; incr stock; [get huge]; incr stock; del huge
      incr COUNTER; rpush LIST NUMBER; incr COUNTER; dbsize
      """;

  private static final List<String> RACES = List.of(USUAL.split("\n\n", -1));

  private final Random random;
  private final boolean hugeValues;

  /** Races, among which may be one with a string of 4 MiB that is nearly all zeros. */
  public Races(Random random, boolean hugeValues) {
    this.random = random;
    this.hugeValues = hugeValues;
  }

  /** The requests of each connection in the next race. A pop among them may wait for ever. */
  public List<List<List<String>>> next() {
    boolean huge = hugeValues && random.nextBoolean();
    return (huge ? HUGE : RACES.get(random.nextInt(RACES.size())))
        .lines()
        .map(this::expand)
        .toList();
  }

  /** Requests that feed the pops that still wait, and then need all keys. */
  public List<List<String>> last() {
    return expand(
        "rpush done NUMBER; rpush jobs NUMBER; zadd ranks SCORE MEMBER; xadd log * a 3; dbsize");
  }

  private List<List<String>> expand(String line) {
    return Arrays.stream(line.split("; ", -1))
        .map(template -> new Expansion(random).of(template))
        .filter(words -> !words.isEmpty())
        .toList();
  }
}
