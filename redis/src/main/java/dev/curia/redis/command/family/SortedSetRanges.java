package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.FIRST;
import static dev.curia.redis.command.KeySpec.FIRST_TWO;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.argument.MultiPop;
import dev.curia.redis.command.argument.RangeBy;
import dev.curia.redis.command.argument.Span;
import dev.curia.redis.data.ScoredMember;
import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** The commands on ranges of sorted sets. An instance is one query with its options. */
public final class SortedSetRanges {
  public static final List<Command> COMMANDS =
      List.of(
          reads("zrange", -4, FIRST, call -> general(call, 1).reply()),
          grows("zrangestore", -5, FIRST_TWO, call -> general(call, 2).store()),
          fixed("zrevrange", RangeBy.RANK, true),
          fixed("zrangebyscore", RangeBy.SCORE, false),
          fixed("zrevrangebyscore", RangeBy.SCORE, true),
          fixed("zrangebylex", RangeBy.NAME, false),
          fixed("zrevrangebylex", RangeBy.NAME, true),
          reads("zcount", 4, FIRST, call -> count(call, RangeBy.SCORE)),
          reads("zlexcount", 4, FIRST, call -> count(call, RangeBy.NAME)),
          remover("zremrangebyrank", RangeBy.RANK),
          remover("zremrangebyscore", RangeBy.SCORE),
          remover("zremrangebylex", RangeBy.NAME));

  private final Call call;
  private final int keyIndex;
  private RangeBy by;
  private boolean reversed;
  private boolean withScores;
  private long offset;
  private long limit = -1;

  private SortedSetRanges(Call call, int keyIndex, RangeBy by, boolean reversed) {
    this.call = call;
    this.keyIndex = keyIndex;
    this.by = by;
    this.reversed = reversed;
  }

  private static SortedSetRanges general(Call call, int keyIndex) {
    return new SortedSetRanges(call, keyIndex, RangeBy.RANK, false).withOptions(true);
  }

  private static Command fixed(String name, RangeBy by, boolean reversed) {
    return reads(
        name,
        -4,
        FIRST,
        call -> new SortedSetRanges(call, 1, by, reversed).withOptions(false).reply());
  }

  private SortedSetRanges withOptions(boolean general) {
    for (int i = keyIndex + 3; i < call.args.count(); i++) {
      if (keyIndex == 1 && call.args.is(i, "withscores")) {
        withScores = true;
      } else if (call.args.is(i, "limit")) {
        call.expectArguments(i + 2);
        offset = call.args.integer(++i);
        limit = call.args.integer(++i);
      } else if (general && !reversed && call.args.is(i, "rev")) {
        reversed = true;
      } else if (general && by == RangeBy.RANK) {
        by = MultiPop.isStart(call, i, "byscore", "bylex") ? RangeBy.SCORE : RangeBy.NAME;
      } else {
        throw ErrorReply.syntax();
      }
    }
    if (limit != -1 && by == RangeBy.RANK) {
      throw new ErrorReply(
          "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    }
    if (withScores && by == RangeBy.NAME) {
      throw new ErrorReply("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
    }
    return this;
  }

  private List<ScoredMember> members() {
    Function<SortedSetValue, Span> range = by.parse(call.args, keyIndex + 1, reversed);
    SortedSetValue set = call.db.find(call.key(keyIndex), SortedSetValue.class);
    long skipped = by == RangeBy.RANK ? 0 : offset;
    if (set == null || skipped < 0) {
      return List.of();
    }
    Span span = range.apply(set);
    int skip = (int) Math.min(skipped, span.size());
    int size = (int) Math.min(limit < 0 ? Long.MAX_VALUE : limit, span.size() - skip);
    int from = reversed ? span.to() - skip - size : span.from() + skip;
    List<ScoredMember> members = set.range(from, from + size);
    if (reversed) {
      Collections.reverse(members);
    }
    return members;
  }

  private void reply() {
    SortedSetCommands.MEMBERS.reply(call.reply, members(), withScores);
  }

  private void store() {
    SortedSetValue result = call.db.create(SortedSetValue.class);
    members().forEach(member -> result.add(member.name(), member.score()));
    call.tally(result.size() * 8L);
    call.db.store(call.key(1), result, EventClass.SORTED_SET, "zrangestore");
    call.reply.integer(result.size());
  }

  private static void count(Call call, RangeBy by) {
    Function<SortedSetValue, Span> range = by.parse(call.args, 2, false);
    SortedSetValue set = call.db.find(call.key(1), SortedSetValue.class);
    call.reply.integer(set == null ? 0 : range.apply(set).size());
  }

  private static Command remover(String name, RangeBy by) {
    return writes(name, 4, FIRST, call -> remove(call, by, name));
  }

  private static void remove(Call call, RangeBy by, String event) {
    List<ScoredMember> members = new SortedSetRanges(call, 1, by, false).members();
    Key key = call.key(1);
    SortedSetValue set = call.db.edit(key, SortedSetValue.class);
    if (set != null && !members.isEmpty()) {
      set.removeAll(members);
      call.db.changed(key, set, EventClass.SORTED_SET, event);
    }
    call.reply.integer(members.size());
  }
}
