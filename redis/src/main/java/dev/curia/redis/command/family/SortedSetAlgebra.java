package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.KeySpec.FIRST;
import static dev.curia.redis.command.KeySpec.counted;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.data.Member;
import dev.curia.redis.data.MemberTable;
import dev.curia.redis.data.ScoredMember;
import dev.curia.redis.data.SetValue;
import dev.curia.redis.data.SortedSetValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Unions, intersections and differences of sorted sets. A plain set's members score 1. */
public final class SortedSetAlgebra {
  public static final List<Command> COMMANDS =
      List.of(
          replying("zunion", Combination.UNION),
          replying("zinter", Combination.INTER),
          replying("zdiff", Combination.DIFF),
          storing("zunionstore", Combination.UNION),
          storing("zinterstore", Combination.INTER),
          storing("zdiffstore", Combination.DIFF),
          reads("zintercard", -3, counted(1), SortedSetAlgebra::countCommon));

  private final Call call;
  private final Combination combination;
  private final List<MemberTable<?>> tables;
  private final double[] weights;
  private BinaryOperator<Double> aggregate = SortedSetAlgebra::sum;
  private boolean withScores;

  private SortedSetAlgebra(Call call, String name, Combination combination, boolean stores) {
    int countPlace = stores ? 2 : 1;
    this.call = call;
    this.combination = combination;
    tables = operands(call, name, countPlace);
    weights = new double[tables.size()];
    Arrays.fill(weights, 1);
    boolean scoresCombine = combination != Combination.DIFF;
    for (int i = countPlace + tables.size() + 1; i < call.args.count(); i++) {
      if (scoresCombine && call.args.is(i, "weights")) {
        call.expectArguments(i + weights.length);
        for (int j = 0; j < weights.length; j++) {
          weights[j] = call.args.real(++i, "ERR weight value is not a float");
        }
      } else if (scoresCombine && call.args.is(i, "aggregate")) {
        aggregate = aggregateNamed(call.args.word(++i));
      } else if (!stores && call.args.is(i, "withscores")) {
        withScores = true;
      } else {
        throw ErrorReply.syntax();
      }
    }
  }

  private static Command replying(String name, Combination combination) {
    return reads(
        name, -3, counted(1), call -> new SortedSetAlgebra(call, name, combination, false).reply());
  }

  private static Command storing(String name, Combination combination) {
    return grows(
        name,
        -4,
        KeySpec.both(FIRST, counted(2)),
        call -> new SortedSetAlgebra(call, name, combination, true).store(name));
  }

  private static List<MemberTable<?>> operands(Call call, String name, int countPlace) {
    long count = call.args.integer(countPlace);
    if (count < 1) {
      throw new ErrorReply("ERR at least 1 input key is needed for '" + name + "' command");
    }
    if (count >= call.args.count() - countPlace) {
      throw ErrorReply.syntax();
    }
    List<MemberTable<?>> tables = call.list();
    SetValue none = call.db.create(SetValue.class);
    for (int i = 1; i <= count; i++) {
      Value value = call.db.find(call.key(countPlace + i));
      if (value != null && !(value instanceof SetValue || value instanceof SortedSetValue)) {
        throw ErrorReply.wrongType();
      }
      tables.add(value == null ? none : (MemberTable<?>) value);
    }
    return tables;
  }

  private static BinaryOperator<Double> aggregateNamed(String name) {
    return switch (name) {
      case "sum" -> SortedSetAlgebra::sum;
      case "min" -> Math::min;
      case "max" -> Math::max;
      default -> throw ErrorReply.syntax();
    };
  }

  private static double sum(double first, double second) {
    return zeroIfNaN(first + second);
  }

  private static double zeroIfNaN(double score) {
    return Double.isNaN(score) ? 0 : score;
  }

  private SortedSetValue result() {
    List<Member> members = combination.of(call, tables);
    Map<Key, Double> scores = call.map();
    for (int i = 0; i < (combination == Combination.DIFF ? 1 : tables.size()); i++) {
      MemberTable<?> table = tables.get(i);
      for (Member member : combination == Combination.UNION ? table.members() : members) {
        double score = table.find(member.key()) instanceof ScoredMember one ? one.score() : 1;
        Double before = scores.get(member.key());
        double weighted = zeroIfNaN(score * weights[i]);
        scores.put(member.key(), before == null ? weighted : aggregate.apply(before, weighted));
      }
    }
    call.tally(members.size() * 8L);
    SortedSetValue result = call.db.create(SortedSetValue.class);
    members.forEach(member -> result.add(member.name(), scores.getOrDefault(member.key(), 0.0)));
    return result;
  }

  private void reply() {
    SortedSetValue result = result();
    SortedSetCommands.MEMBERS.reply(call.reply, result.range(0, result.size()), withScores);
  }

  private void store(String event) {
    SortedSetValue result = result();
    call.db.store(call.key(1), result, EventClass.SORTED_SET, event);
    call.reply.integer(result.size());
  }

  private static void countCommon(Call call) {
    List<MemberTable<?>> tables = operands(call, "zintercard", 1);
    long limit = Combination.limit(call, tables.size() + 2);
    call.reply.integer(Combination.common(call, tables, limit).size());
  }
}
