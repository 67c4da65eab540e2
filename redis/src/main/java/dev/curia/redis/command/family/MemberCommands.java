package dev.curia.redis.command.family;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.argument.ScanOptions;
import dev.curia.redis.data.Member;
import dev.curia.redis.data.MemberTable;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;

/**
 * What sets, hashes and sorted sets do alike.
 *
 * @param payload writes a member's value or score
 * @param payloadName "values" or "scores" as in WITHVALUES and NOSCORES, or empty for a set
 */
record MemberCommands<M extends Member>(
    Class<? extends MemberTable<M>> type,
    EventClass event,
    BiConsumer<Reply, M> payload,
    String payloadName) {

  /** Up to this size a scan returns everything at once, as Redis's does. */
  private static final int SMALL = 128;

  List<M> members(Call call) {
    MemberTable<M> table = call.db.find(call.key(1), type);
    return table == null ? List.of() : table.members();
  }

  void size(Call call) {
    KeyCommands.size(call, type);
  }

  void contains(Call call) {
    MemberTable<M> table = call.db.find(call.key(1), type);
    call.reply.flag(table != null && table.find(call.name(2)) != null);
  }

  /** Replies with the payload of one member, or with an array of those of many. */
  void get(Call call, boolean many) {
    MemberTable<M> table = call.db.find(call.key(1), type);
    if (many) {
      call.reply.array(call.args.count() - 2);
    }
    for (int i = 2; i < call.args.count(); i++) {
      M member = table == null ? null : table.find(call.name(i));
      if (member == null) {
        call.reply.nil();
      } else {
        payload.accept(call.reply, member);
      }
    }
  }

  void remove(Call call, String eventName) {
    Key key = call.key(1);
    MemberTable<M> table = call.db.edit(key, type);
    int removed = 0;
    for (int i = 2; table != null && i < call.args.count(); i++) {
      removed += table.remove(call.name(i)) ? 1 : 0;
    }
    if (table != null && removed > 0) {
      call.db.changed(key, table, event, eventName);
    }
    call.reply.integer(removed);
  }

  /** Replies with an array of names, or of pairs. */
  void reply(Reply reply, List<M> members, boolean withPayload) {
    startArray(reply, members.size(), withPayload);
    members.forEach(member -> element(reply, member, withPayload));
  }

  private static void startArray(Reply reply, long count, boolean withPayload) {
    if (withPayload) {
      reply.pairs(count);
    } else {
      reply.array(count);
    }
  }

  private void element(Reply reply, M member, boolean withPayload) {
    if (withPayload) {
      reply.pair();
      reply.bulk(member.name());
      payload.accept(reply, member);
    } else {
      reply.bulk(member.name());
    }
  }

  void random(Call call) {
    Random random = call.execution.random();
    if (call.args.count() == 2) {
      List<M> all = members(call);
      call.reply.bulk(all.isEmpty() ? null : all.get(random.nextInt(all.size())).name());
      return;
    }
    call.expectEnd(payloadName.isEmpty() ? 3 : Integer.MAX_VALUE);
    long count = call.args.signed(2);
    call.expectEnd(4);
    boolean withPayload = call.args.count() == 4;
    if (withPayload && !call.args.is(3, "with" + payloadName)) {
      throw ErrorReply.syntax();
    }
    if (withPayload && Math.abs(count) > Long.MAX_VALUE / 2) {
      throw new ErrorReply("ERR value is out of range");
    }
    List<M> all = members(call);
    if (count >= 0 || all.isEmpty()) {
      reply(call.reply, sample(call, all, Math.abs(count), random), withPayload);
      return;
    }
    startArray(call.reply, -count, withPayload);
    for (long left = -count; left > 0 && !call.reply.overLimit(); left--) {
      element(call.reply, all.get(random.nextInt(all.size())), withPayload);
    }
  }

  /** Distinct members: the start of a shuffle that notes its swaps instead of making them. */
  static <M> List<M> sample(Call call, List<M> all, long count, Random random) {
    List<M> sample = call.list();
    if (count >= all.size()) {
      sample.addAll(all);
      return sample;
    }
    Map<Integer, Integer> swapped = call.map();
    for (int i = 0; i < count; i++) {
      int pick = i + random.nextInt(all.size() - i);
      sample.add(all.get(swapped.getOrDefault(pick, pick)));
      swapped.put(pick, swapped.getOrDefault(i, i));
    }
    return sample;
  }

  /** The cursor is the number of members still to visit, from the top down. */
  void scan(Call call, BiConsumer<Reply, M> payloadAsString) {
    long cursor = ScanOptions.cursor(call, 2);
    List<M> all = members(call);
    ScanOptions options = ScanOptions.parse(call, 3, "no" + payloadName);
    int to = cursor <= 0 || cursor > all.size() ? all.size() : (int) cursor;
    int from = all.size() <= SMALL ? 0 : Math.max(to - options.count(), 0);
    call.tally(to - from);
    List<M> found = call.list();
    all.subList(from, to).stream()
        .filter(one -> options.pattern().matches(one.name()))
        .forEach(found::add);
    boolean withPayload = !payloadName.isEmpty() && !options.namesOnly();
    call.reply.array(2);
    call.reply.bulk(from);
    call.reply.array(withPayload ? found.size() * 2L : found.size());
    for (M member : found) {
      call.reply.bulk(member.name());
      if (withPayload) {
        payloadAsString.accept(call.reply, member);
      }
    }
  }
}
