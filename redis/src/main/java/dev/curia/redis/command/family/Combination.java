package dev.curia.redis.command.family;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Call;
import dev.curia.redis.data.Member;
import dev.curia.redis.data.MemberTable;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The names that result from combining sets or sorted sets, in an order that they determine. */
enum Combination {
  UNION,
  INTER,
  DIFF;

  List<Member> of(Call call, List<MemberTable<?>> tables) {
    return switch (this) {
      case UNION -> values(call, byName(call, tables));
      case INTER -> common(call, tables, Long.MAX_VALUE);
      case DIFF -> difference(call, tables.get(0), tables.subList(1, tables.size()));
    };
  }

  private static Map<Key, Member> byName(Call call, List<MemberTable<?>> tables) {
    Map<Key, Member> union = call.map();
    for (MemberTable<?> table : tables) {
      call.tally(table.size());
      table.members().forEach(member -> union.putIfAbsent(member.key(), member));
    }
    return union;
  }

  /** Up to {@code limit} of the members that are in every table. */
  static List<Member> common(Call call, List<MemberTable<?>> tables, long limit) {
    MemberTable<?> smallest = Collections.min(tables, Comparator.comparingInt(MemberTable::size));
    List<Member> common = call.list();
    for (int i = 0; i < smallest.size() && common.size() < limit; i++) {
      Member member = smallest.get(i);
      call.tally(tables.size());
      if (tables.stream().allMatch(table -> table.find(member.key()) != null)) {
        common.add(member);
      }
    }
    return common;
  }

  /** Each other table costs the lesser of its own size and that of what is left. */
  private static List<Member> difference(
      Call call, MemberTable<?> first, List<MemberTable<?>> others) {
    Map<Key, Member> left = byName(call, List.of(first));
    for (MemberTable<?> other : others) {
      call.tally(Math.min(other.size(), left.size()));
      if (other.size() < left.size()) {
        call.budget.spend((long) Cost.LOOKUP * other.size());
        other.members().forEach(member -> left.remove(member.key()));
      } else {
        left.keySet().removeIf(name -> other.find(name) != null);
      }
    }
    return values(call, left);
  }

  private static List<Member> values(Call call, Map<Key, Member> byName) {
    List<Member> members = call.list();
    members.addAll(byName.values());
    return members;
  }

  /** Reads the options of SINTERCARD and ZINTERCARD, from this place on. */
  static long limit(Call call, int from) {
    long limit = 0;
    for (int i = from; i < call.args.count(); i += 2) {
      if (!call.args.is(i, "limit")) {
        throw ErrorReply.syntax();
      }
      limit = call.args.integer(i + 1, 0, "ERR LIMIT can't be negative");
    }
    return limit == 0 ? Long.MAX_VALUE : limit;
  }
}
