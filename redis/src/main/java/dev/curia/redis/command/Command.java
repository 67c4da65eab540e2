package dev.curia.redis.command;

import dev.curia.redis.acl.Category;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** One row of the command table. */
public final class Command {
  /** What a command is like. */
  public enum Flag {
    /** Changes nothing but expired keys, so alone it needs no ordering. */
    READS,
    WRITES,
    /** May add data, and so is refused when memory is full. */
    GROWS,
    BLOCKS,
    /** Depends on no stored data, so any replica answers it at once. */
    STATELESS,
    /** Its first argument is a channel to publish on. */
    PUBLISHES,

    /** Starts or ends subscriptions. */
    SUBSCRIBES,

    /** Is judged by the latest users, which the replica first asks a quorum for. */
    SEES_USERS,

    /** May hold a password, so its arguments are never shown. */
    SECRET,

    /** Release 0.1.0 does not know it, so it waits for version 2 of the cluster. */
    SINCE_VERSION_2,
    NO_SCRIPTS,
    /** Changes the connection or the cluster, which a transaction could not take back. */
    NO_TRANSACTIONS,
    /** Runs at once even between MULTI and EXEC. */
    NOT_QUEUED,
    /** Runs on its own replica without waiting for the requests before it. */
    RUNS_AHEAD,
    /** Allowed on a RESP2 connection that has subscribed. */
    WHILE_SUBSCRIBED,
    /** Allowed before the client has given the password. */
    BEFORE_LOGIN
  }

  /** What a command does: a {@link DataAction}, or something that only its own replica runs. */
  public interface Action {}

  /** What a command does to the replicated data. It must be deterministic. */
  public interface DataAction extends Action {
    void run(Call call);
  }

  private final String name;
  private final int arity;
  private final KeySpec keys;
  private final Action action;
  private final EnumSet<Flag> flags;
  private final String group;

  private final Set<Category> categories;

  /**
   * A command.
   *
   * @param name in lower case, and {@code container|name} for a subcommand
   * @param arity the number of arguments with the name, or minus their least number
   */
  public Command(String name, int arity, KeySpec keys, Action action) {
    this(name, arity, keys, action, EnumSet.noneOf(Flag.class), "");
  }

  private Command(
      String name, int arity, KeySpec keys, Action action, EnumSet<Flag> flags, String group) {
    this.name = name;
    this.arity = arity;
    this.keys = keys;
    this.action = action;
    this.flags = flags;
    this.group = group;

    categories = group.isEmpty() ? Set.of() : Names.categories(this, group);
  }

  public static Command plain(String name, int arity, KeySpec keys, DataAction action) {
    return new Command(name, arity, keys, action);
  }

  public static Command reads(String name, int arity, KeySpec keys, DataAction action) {
    return plain(name, arity, keys, action).with(Flag.READS);
  }

  public static Command writes(String name, int arity, KeySpec keys, DataAction action) {
    return plain(name, arity, keys, action).with(Flag.WRITES);
  }

  public static Command grows(String name, int arity, KeySpec keys, DataAction action) {
    return writes(name, arity, keys, action).with(Flag.GROWS);
  }

  public static Command blocks(String name, int arity, KeySpec keys, DataAction action) {
    return writes(name, arity, keys, action).with(Flag.BLOCKS);
  }

  public Command with(Flag flag) {
    EnumSet<Flag> more = EnumSet.copyOf(flags);
    more.add(flag);
    return new Command(name, arity, keys, action, more, group);
  }

  /** This command as a row of a table. */
  public Command in(String heading) {
    return new Command(name, arity, keys, action, flags, heading);
  }

  /** The heading under which Redis lists it. */
  public String group() {
    return group;
  }

  public Set<Category> categories() {
    return categories;
  }

  public boolean has(Flag flag) {
    return flags.contains(flag);
  }

  public String name() {
    return name;
  }

  /** The name as a client types it, such as {@code CLIENT SETNAME}. */
  public String title() {
    return name.replace('|', ' ').toUpperCase(Locale.ROOT);
  }

  public int arity() {
    return arity;
  }

  public KeySpec keys() {
    return keys;
  }

  public Action action() {
    return action;
  }

  public void checkArity(Request request) {
    if (arity >= 0 ? request.count() != arity : request.count() < -arity) {
      throw ErrorReply.wrongArity(name);
    }
  }
}
