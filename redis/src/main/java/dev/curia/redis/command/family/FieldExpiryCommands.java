package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.reads;
import static dev.curia.redis.command.Command.writes;
import static dev.curia.redis.command.KeySpec.FIRST;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.argument.Deadline;
import dev.curia.redis.command.argument.Lifetime;
import dev.curia.redis.data.HashValue;
import dev.curia.redis.data.Value;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.replication.machine.Key;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The commands that give the fields of a hash deadlines. An instance is one command on some fields.
 */
public final class FieldExpiryCommands {
  public static final List<Command> COMMANDS =
      List.of(
          setter("hexpire", Deadline.EX),
          setter("hpexpire", Deadline.PX),
          setter("hexpireat", Deadline.EXAT),
          setter("hpexpireat", Deadline.PXAT),
          reads("httl", -5, FIRST, call -> show(call, Deadline.EX)),
          reads("hpttl", -5, FIRST, call -> show(call, Deadline.PX)),
          reads("hexpiretime", -5, FIRST, call -> show(call, Deadline.EXAT)),
          reads("hpexpiretime", -5, FIRST, call -> show(call, Deadline.PXAT)),
          writes("hpersist", -5, FIRST, FieldExpiryCommands::persist),
          writes("hgetdel", -5, FIRST, FieldExpiryCommands::getDelete),
          writes("hgetex", -5, FIRST, FieldExpiryCommands::getExpire),
          grows("hsetex", -6, FIRST, FieldExpiryCommands::setExpiring));

  private static final int NO_FIELD = -2;
  private static final int NO_DEADLINE = -1;
  private static final int DELETED = 2;

  private final Call call;
  private final Key key;
  private final int first;
  private final int stride;
  private @Nullable HashValue hash;
  private @Nullable String event;

  /** Reads {@code FIELDS count field...} from this place to the end. */
  private FieldExpiryCommands(Call call, int place, int stride) {
    this.call = call;
    this.stride = stride;
    key = call.key(1);
    first = place + 2;
    hash = call.db.find(key, HashValue.class);
    if (first > call.args.count() || !call.args.is(place, "fields")) {
      throw new ErrorReply("ERR Mandatory argument FIELDS is missing or not at the right position");
    }
    long count = call.args.integer(place + 1, 1, "ERR Number of fields must be a positive integer");
    if (count > call.args.count() || count * stride != call.args.count() - first) {
      throw new ErrorReply("ERR The `numfields` parameter must match the number of arguments");
    }
  }

  private static Command setter(String name, Deadline form) {
    return grows(name, -6, FIRST, call -> expire(call, form, name));
  }

  private static int placeOfFields(Call call, int from) {
    int place = from;
    while (place < call.args.count() && !call.args.is(place, "fields")) {
      place++;
    }
    return place;
  }

  /** Gives an array with a reply for each field. */
  private void replyForEach(Consumer<HashValue.Field> present, Runnable absent) {
    call.reply.array(call.args.count() - first);
    for (int i = first; i < call.args.count(); i++) {
      HashValue.Field field = hash == null ? null : hash.find(call.name(i));
      if (field == null) {
        absent.run();
      } else {
        present.accept(field);
      }
    }
    finish();
  }

  private void countForEach(ToLongFunction<HashValue.Field> present) {
    replyForEach(
        field -> call.reply.integer(present.applyAsLong(field)),
        () -> call.reply.integer(NO_FIELD));
  }

  private HashValue changing(String name) {
    HashValue edited =
        event == null ? requireNonNull(call.db.edit(key, HashValue.class)) : requireNonNull(hash);
    hash = edited;
    event = name;
    return edited;
  }

  private void finish() {
    if (event != null) {
      call.db.changed(key, requireNonNull(hash), EventClass.HASH, event);
    }
  }

  private long expireAt(HashValue.Field field, long deadlineMillis) {
    if (deadlineMillis <= call.db.nowMillis()) {
      changing("hdel").remove(field.key());
      return DELETED;
    }
    changing("hexpire").setDeadline(field, deadlineMillis);
    return 1;
  }

  private long persist(HashValue.Field field) {
    if (field.deadlineMillis() == Value.FOREVER) {
      return NO_DEADLINE;
    }
    changing("hpersist").setDeadline(field, Value.FOREVER);
    return 1;
  }

  private static void expire(Call call, Deadline form, String command) {
    int place = call.args.is(3, "fields") ? 3 : 4;
    FieldExpiryCommands fields = new FieldExpiryCommands(call, place, 1);
    long deadlineMillis = form.ofField(call, 2, command);
    var condition = ExpiryCommands.Condition.parse(call, 3, place);
    fields.countForEach(field ->
        condition.allows(field.deadlineMillis(), deadlineMillis)
            ? fields.expireAt(field, deadlineMillis)
            : 0);
  }

  private static void show(Call call, Deadline form) {
    new FieldExpiryCommands(call, 2, 1)
        .countForEach(field ->
            field.deadlineMillis() == Value.FOREVER
                ? NO_DEADLINE
                : form.showField(call, field.deadlineMillis()));
  }

  private static void persist(Call call) {
    FieldExpiryCommands fields = new FieldExpiryCommands(call, 2, 1);
    fields.countForEach(fields::persist);
  }

  private static void getDelete(Call call) {
    FieldExpiryCommands fields = new FieldExpiryCommands(call, 2, 1);
    fields.replyForEach(
        field -> {
          call.reply.bulk(field.value());
          fields.changing("hdel").remove(field.key());
        },
        call.reply::nil);
  }

  private static void getExpire(Call call) {
    int place = placeOfFields(call, 2);
    FieldExpiryCommands fields = new FieldExpiryCommands(call, place, 1);
    Lifetime lifetime = new Lifetime("persist");
    for (int i = 2; i < place; i++) {
      i = lifetime.parse(call.args, i);
    }
    long deadlineMillis =
        lifetime.form == null ? 0 : lifetime.form.ofField(call, lifetime.place, "hgetex");
    fields.replyForEach(
        field -> {
          call.reply.bulk(field.value());
          if (lifetime.form != null) {
            fields.expireAt(field, deadlineMillis);
          } else if (lifetime.hasKeyword) {
            fields.persist(field);
          }
        },
        call.reply::nil);
  }

  private static void setExpiring(Call call) {
    int place = placeOfFields(call, 2);
    FieldExpiryCommands fields = new FieldExpiryCommands(call, place, 2);
    Lifetime lifetime = new Lifetime("keepttl");
    int condition = 0;
    for (int i = 2; i < place; i++) {
      if (condition == 0 && (call.args.is(i, "fnx") || call.args.is(i, "fxx"))) {
        condition = i;
      } else {
        i = lifetime.parse(call.args, i);
      }
    }
    long deadlineMillis =
        lifetime.form == null
            ? Value.FOREVER
            : lifetime.form.ofField(call, lifetime.place, "hsetex");
    boolean allowed = condition == 0 || fields.allAre(call.args.is(condition, "fxx"));
    if (allowed) {
      fields.setAll(deadlineMillis, lifetime.hasKeyword);
    }
    call.reply.flag(allowed);
  }

  private boolean allAre(boolean present) {
    for (int i = first; i < call.args.count(); i += stride) {
      if ((hash != null && hash.find(call.name(i)) != null) != present) {
        return false;
      }
    }
    return true;
  }

  private void setAll(long deadlineMillis, boolean keepsDeadlines) {
    HashValue edited = call.db.editOrCreate(key, HashValue.class);
    boolean isPast = deadlineMillis <= call.db.nowMillis();
    for (int i = first; i < call.args.count(); i += stride) {
      if (isPast) {
        edited.remove(call.name(i));
      } else {
        edited.put(
            call.name(i), call.args.bytes(i + 1), old -> keepsDeadlines ? old : deadlineMillis);
      }
    }
    call.db.changed(key, edited, EventClass.HASH, isPast ? "hdel" : "hset");
    if (!isPast && deadlineMillis != Value.FOREVER) {
      call.db.announce(EventClass.HASH, "hexpire", key);
    }
  }
}
