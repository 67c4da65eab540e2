package dev.curia.redis.command;

import static dev.curia.redis.command.Command.Flag.BEFORE_LOGIN;
import static dev.curia.redis.command.Command.Flag.PUBLISHES;
import static dev.curia.redis.command.Command.Flag.READS;
import static dev.curia.redis.command.Command.Flag.SUBSCRIBES;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.acl.Right;
import dev.curia.redis.acl.Selector;
import dev.curia.redis.acl.User;
import dev.curia.redis.acl.Users;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Holds a request against its user's rules. */
public final class Permissions implements KeySpec.Declaration {
  private static final Set<String> TELLS_NO_CONTENT =
      Names.of(
          "exists type touch watch strlen llen scard zcard hlen xlen sismember smismember hexists hstrlen memory|usage object|encoding object|refcount object|idletime object|freq");

  private static final Set<String> RETURNS_WHAT_IT_CHANGES =
      Names.of(
          """
          getset getdel getex incr decr incrby decrby incrbyfloat setbit bitfield hincrby hincrbyfloat hgetdel hgetex
          lpop rpop blpop brpop lmpop blmpop spop zincrby zpopmin zpopmax bzpopmin bzpopmax zmpop bzmpop
          xreadgroup xclaim xautoclaim move eval evalsha\
          """);

  private static final Set<String> MOVES =
      Names.of("rename renamenx lmove blmove rpoplpush brpoplpush smove");

  private static final Set<String> STORES_AT_FIRST =
      Names.of(
          "sunionstore sinterstore sdiffstore zunionstore zinterstore zdiffstore zrangestore bitop");

  private final User user;
  private final Selector selector;
  private final Command command;
  private final Request request;
  private final Budget budget;
  private int keys;
  private @Nullable Denial denial;

  private Permissions(
      User user, Selector selector, Command command, Request request, Budget budget) {
    this.user = user;
    this.selector = selector;
    this.command = command;
    this.request = request;
    this.budget = budget;
  }

  /**
   * Checks a request of whoever logged in under this name and id. A user that has been deleted may
   * run nothing.
   */
  public static @Nullable Denial check(
      Users users, String name, long id, Command command, Request request, Budget budget) {
    User user = users.find(name, id);
    return user == null
        ? new Denial(Denial.Reason.COMMAND, name, command.name())
        : check(user, command, request, budget);
  }

  /** Null if the request is allowed, or else the reason of the selector that it came closest to. */
  public static @Nullable Denial check(User user, Command command, Request request, Budget budget) {
    if (user.isUnrestricted() || command.has(BEFORE_LOGIN)) {
      return null;
    }
    Denial closest = null;
    for (Selector selector : user.selectors()) {
      Denial denial = new Permissions(user, selector, command, request, budget).check();
      if (denial == null) {
        return null;
      }
      closest =
          closest == null || denial.reason().compareTo(closest.reason()) > 0 ? denial : closest;
    }
    return closest;
  }

  private @Nullable Denial check() {
    budget.spend(Cost.REQUEST);
    if (!selector.allowsCommand(command.name(), command.categories(), request, budget)) {
      return new Denial(Denial.Reason.COMMAND, user.name(), command.name());
    }
    int channels =
        command.has(PUBLISHES)
            ? 1
            : command.has(SUBSCRIBES) && !command.name().contains("unsub")
                ? request.count() - 1
                : 0;
    for (int i = 1; i <= channels; i++) {
      if (!selector.allowsChannel(request.bytes(i), command.name().equals("psubscribe"), budget)) {
        return new Denial(Denial.Reason.CHANNEL, user.name(), request.excerpt(i));
      }
    }
    command.keys().declare(request, this);
    return denial;
  }

  @Override
  public int database() {
    return 0;
  }

  @Override
  public void key(Key key) {
    budget.spend(Cost.LOOKUP + key.length());
    byte[] name = StoredKeys.name(key);
    if (denial == null && !selector.allowsKey(name, right(command, request, keys++), budget)) {
      denial =
          new Denial(
              Denial.Reason.KEY,
              user.name(),
              new String(name, 0, Math.min(name.length, 128), ISO_8859_1));
    }
  }

  /** Of the commands that need every key, only SORT would give away what those hold. */
  @Override
  public void all() {
    if (denial == null && command.name().startsWith("sort") && !selector.readsAllKeys()) {
      denial = new Denial(Denial.Reason.KEY, user.name(), "*");
    }
  }

  /** What the request does with one of its keys, by their order. */
  private static Right right(Command command, Request request, int ordinal) {
    String name = command.name();
    if (TELLS_NO_CONTENT.contains(name)) {
      return Right.ANY;
    } else if (command.has(READS)
        || name.endsWith("_ro")
        || (name.equals("bitfield") && !has(request, "set") && !has(request, "incrby"))) {
      return Right.READ;
    } else if (name.equals("copy") || name.equals("sort")) {
      return ordinal == 0 ? Right.READ : Right.WRITE;
    } else if (STORES_AT_FIRST.contains(name)) {
      return ordinal == 0 ? Right.WRITE : Right.READ;
    }
    boolean reads =
        RETURNS_WHAT_IT_CHANGES.contains(name) || (ordinal == 0 && MOVES.contains(name));
    reads |=
        name.equals("set") && (has(request, "get") || has(request, "ifeq") || has(request, "ifne"));
    return reads ? Right.READ_WRITE : Right.WRITE;
  }

  /** Whether an option of SET or BITFIELD may be this word. */
  private static boolean has(Request request, String word) {
    return IntStream.range(request.is(0, "set") ? 3 : 2, request.count())
        .anyMatch(i -> request.is(i, word));
  }
}
