package dev.curia.redis.command;

import dev.curia.redis.data.Member;
import dev.curia.redis.data.MemberTable;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The names that result from combining sets or sorted sets, in an order that they determine. */
enum Combination {
  UNION,
  INTER,
  DIFF;

  List<Member> of(Call call, List<MemberTable<?>> tables) {
    return switch (this) {
      case UNION -> new ArrayList<>(byName(call, tables).values());
      case INTER -> common(call, tables, Long.MAX_VALUE);
      case DIFF -> difference(call, tables.get(0), tables.subList(1, tables.size()));
    };
  }

  private static Map<Key, Member> byName(Call call, List<MemberTable<?>> tables) {
    Map<Key, Member> union = new LinkedHashMap<>();
    for (MemberTable<?> table : tables) {
      call.spend(table.size());
      table.members().forEach(member -> union.putIfAbsent(member.key(), member));
    }
    return union;
  }

  /** Up to {@code limit} of the members that are in every table. */
  static List<Member> common(Call call, List<MemberTable<?>> tables, long limit) {
    MemberTable<?> smallest = Collections.min(tables, Comparator.comparingInt(MemberTable::size));
    List<Member> common = new ArrayList<>();
    for (int i = 0; i < smallest.size() && common.size() < limit; i++) {
      Member member = smallest.get(i);
      call.spend(tables.size());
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
      call.spend(Math.min(other.size(), left.size()));
      if (other.size() < left.size()) {
        other.members().forEach(member -> left.remove(member.key()));
      } else {
        left.keySet().removeIf(name -> other.find(name) != null);
      }
    }
    return new ArrayList<>(left.values());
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
