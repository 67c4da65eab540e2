package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.blocks;
import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.BEFORE_TIMEOUT;
import static dev.curia.redis.command.KeySpec.FIRST;
import static dev.curia.redis.command.KeySpec.counted;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.argument.MultiPop;
import dev.curia.redis.data.ScoredMember;
import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.Collections;
import java.util.List;

/** The commands that add, find and pop members of sorted sets. */
public final class SortedSetCommands {
  static final MemberCommands<ScoredMember> MEMBERS =
      new MemberCommands<>(
          SortedSetValue.class,
          EventClass.SORTED_SET,
          (reply, member) -> reply.real(member.score()),
          "scores");

  public static final List<Command> COMMANDS =
      List.of(
          grows("zadd", -4, FIRST, call -> new Addition(call, false).run()),
          grows("zincrby", 4, FIRST, call -> new Addition(call, true).run()),
          writes("zrem", -3, FIRST, call -> MEMBERS.remove(call, "zrem")),
          reads("zcard", 2, FIRST, MEMBERS::size),
          reads("zscore", 3, FIRST, call -> MEMBERS.get(call, false)),
          reads("zmscore", -3, FIRST, call -> MEMBERS.get(call, true)),
          reads("zrank", -3, FIRST, call -> rank(call, false)),
          reads("zrevrank", -3, FIRST, call -> rank(call, true)),
          reads("zrandmember", -2, FIRST, MEMBERS::random),
          reads("zscan", -3, FIRST, SortedSetCommands::scan),
          writes("zpopmin", -2, FIRST, call -> pop(call, true)),
          writes("zpopmax", -2, FIRST, call -> pop(call, false)),
          blocks("bzpopmin", -3, BEFORE_TIMEOUT, call -> blockingPop(call, true)),
          blocks("bzpopmax", -3, BEFORE_TIMEOUT, call -> blockingPop(call, false)),
          writes("zmpop", -4, counted(1), SortedSetCommands::multiPop),
          blocks("bzmpop", -5, counted(2), SortedSetCommands::blockingMultiPop));

  private SortedSetCommands() {}

  /** One ZADD or ZINCRBY. */
  private static final class Addition {
    private final Call call;
    private boolean increments;
    private boolean onlyNew;
    private boolean onlyPresent;
    private boolean onlyGreater;
    private boolean onlyLess;
    private boolean countsUpdates;
    private int added;
    private int updated;

    Addition(Call call, boolean increments) {
      this.call = call;
      this.increments = increments;
    }

    void run() {
      int first = 2;
      while (first < call.args.count() && takeOption(first)) {
        first++;
      }
      checkOptions(call.args.count() - first);
      call.budget.borrow((long) Double.BYTES * call.args.count() / 2);
      double[] scores = new double[(call.args.count() - first) / 2];
      for (int i = 0; i < scores.length; i++) {
        scores[i] = call.args.real(first + 2 * i);
      }
      Key key = call.key(1);
      double last = Double.NaN;
      if (!onlyPresent || call.db.find(key, SortedSetValue.class) != null) {
        SortedSetValue set = call.db.editOrCreate(key, SortedSetValue.class);
        for (int i = 0; i < scores.length; i++) {
          last = add(set, first + 2 * i + 1, scores[i]);
        }
        if (added + updated > 0) {
          call.db.changed(key, set, EventClass.SORTED_SET, increments ? "zincr" : "zadd");
        }
      }
      if (!increments) {
        call.reply.integer(countsUpdates ? added + updated : added);
      } else if (Double.isNaN(last)) {
        call.reply.nil();
      } else {
        call.reply.real(last);
      }
    }

    private boolean takeOption(int index) {
      if (call.args.length(index) > 4) {
        return false;
      }
      switch (call.args.word(index)) {
        case "nx" -> onlyNew = true;
        case "xx" -> onlyPresent = true;
        case "gt" -> onlyGreater = true;
        case "lt" -> onlyLess = true;
        case "ch" -> countsUpdates = true;
        case "incr" -> increments = true;
        default -> {
          return false;
        }
      }
      return true;
    }

    private void checkOptions(int operands) {
      if (operands == 0 || operands % 2 == 1) {
        throw ErrorReply.syntax();
      }
      if (onlyNew && onlyPresent) {
        throw new ErrorReply("ERR XX and NX options at the same time are not compatible");
      }
      if ((onlyNew && (onlyGreater || onlyLess)) || (onlyGreater && onlyLess)) {
        throw new ErrorReply("ERR GT, LT, and/or NX options at the same time are not compatible");
      }
      if (increments && operands > 2) {
        throw new ErrorReply("ERR INCR option supports a single increment-element pair");
      }
    }

    /** Returns the member's score, or NaN if an option left it alone. */
    private double add(SortedSetValue set, int nameIndex, double operand) {
      ScoredMember member = set.find(call.name(nameIndex));
      if (member == null ? onlyPresent : onlyNew) {
        return Double.NaN;
      }
      if (member == null) {
        set.add(call.args.bytes(nameIndex), operand);
        added++;
        return operand;
      }
      double score = increments ? member.score() + operand : operand;
      if (Double.isNaN(score)) {
        throw new ErrorReply("ERR resulting score is not a number (NaN)");
      }
      if ((onlyGreater && score <= member.score()) || (onlyLess && score >= member.score())) {
        return Double.NaN;
      }
      if (score != member.score()) {
        set.rescore(member, score);
        updated++;
      }
      return score;
    }
  }

  private static void scan(Call call) {
    MEMBERS.scan(call, (reply, member) -> reply.realAsString(member.score()));
  }

  private static void rank(Call call, boolean reversed) {
    if (call.args.count() > 4) {
      throw ErrorReply.wrongArity(reversed ? "zrevrank" : "zrank");
    }
    boolean withScore = call.args.count() == 4;
    if (withScore && !call.args.is(3, "withscore")) {
      throw ErrorReply.syntax();
    }
    SortedSetValue set = call.db.find(call.key(1), SortedSetValue.class);
    ScoredMember member = set == null ? null : set.find(call.name(2));
    if (set == null || member == null) {
      if (withScore) {
        call.reply.nilArray();
      } else {
        call.reply.nil();
      }
      return;
    }
    int rank = reversed ? set.size() - 1 - set.rank(member) : set.rank(member);
    if (withScore) {
      call.reply.array(2);
      call.reply.integer(rank);
      call.reply.real(member.score());
    } else {
      call.reply.integer(rank);
    }
  }

  /** Removes members from one end of the set at this place, and returns them. */
  private static List<ScoredMember> take(Call call, int keyIndex, boolean lowest, long count) {
    Key key = call.key(keyIndex);
    SortedSetValue set = call.db.edit(key, SortedSetValue.class);
    if (set == null || count == 0) {
      return List.of();
    }
    int size = (int) Math.min(count, set.size());
    List<ScoredMember> taken =
        lowest ? set.range(0, size) : set.range(set.size() - size, set.size());
    if (!lowest) {
      Collections.reverse(taken);
    }
    set.removeAll(taken);
    call.db.changed(key, set, EventClass.SORTED_SET, lowest ? "zpopmin" : "zpopmax");
    return taken;
  }

  private static void replyWith(Call call, ScoredMember member) {
    call.reply.bulk(member.name());
    call.reply.real(member.score());
  }

  private static void pop(Call call, boolean lowest) {
    call.expectEnd(3);
    if (call.args.count() == 3) {
      MEMBERS.reply(call.reply, take(call, 1, lowest, call.args.positive(2)), true);
      return;
    }
    List<ScoredMember> taken = take(call, 1, lowest, 1);
    call.reply.array(taken.size() * 2L);
    taken.forEach(member -> replyWith(call, member));
  }

  private static void blockingPop(Call call, boolean lowest) {
    int lastKey = call.args.count() - 2;
    long timeoutMillis = call.timeoutMillis(lastKey + 1);
    for (int i = 1; i <= lastKey; i++) {
      List<ScoredMember> taken = take(call, i, lowest, 1);
      if (!taken.isEmpty()) {
        call.reply.array(3);
        call.echo(i);
        replyWith(call, taken.get(0));
        return;
      }
    }
    call.block(1, lastKey, SortedSetValue.class, timeoutMillis);
  }

  /** Pops from the first key that has a sorted set, and returns whether there was one. */
  private static boolean popFirst(Call call, MultiPop pop) {
    for (int i = pop.firstKey(); i <= pop.lastKey(); i++) {
      List<ScoredMember> taken = take(call, i, pop.fromStart(), pop.count());
      if (!taken.isEmpty()) {
        call.reply.array(2);
        call.echo(i);
        call.reply.array(taken.size());
        for (ScoredMember member : taken) {
          call.reply.array(2);
          replyWith(call, member);
        }
        return true;
      }
    }
    return false;
  }

  private static void multiPop(Call call) {
    if (!popFirst(call, MultiPop.parse(call, 1, "min", "max"))) {
      call.reply.nilArray();
    }
  }

  private static void blockingMultiPop(Call call) {
    MultiPop pop = MultiPop.parse(call, 2, "min", "max");
    long timeoutMillis = call.timeoutMillis(1);
    if (!popFirst(call, pop)) {
      call.block(pop.firstKey(), pop.lastKey(), SortedSetValue.class, timeoutMillis);
    }
  }
}
