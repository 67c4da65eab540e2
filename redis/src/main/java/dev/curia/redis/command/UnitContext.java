package dev.curia.redis.command;

import dev.curia.redis.acl.Users;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.data.Keyspace;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.server.Room;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** What the commands of one unit share, those that its scripts call included. */
public final class UnitContext {
  final Keyspace keyspace;
  final Budget budget;
  public final Scripts scripts = new Scripts();
  public final FirstVersion firstVersion = new FirstVersion();
  public final Users users;
  public final Subscribers subscribers;
  public Observer observer = Observer.NONE;

  /** The database that the command in hand runs in. */
  public int database;

  private Caller caller = Caller.UNKNOWN;

  /** The keys that the unit declared. */
  public Keys declared = Keys.none();

  public boolean isFirstVersion;
  public Room room = Room.UNLIMITED;

  /**
   * Whether the request in hand has written yet, and whether it began with a step that adds no
   * data.
   */
  private boolean hasWritten;

  private boolean mayUseReserve;
  private long usedAtStart;
  private long seed;
  private @Nullable Random random;

  public UnitContext(Keyspace keyspace) {
    this.keyspace = keyspace;
    this.budget = keyspace.budget();
    users = new Users(keyspace);
    subscribers = new Subscribers(keyspace);
  }

  /** Starts a unit. */
  public void start(Keys keys, long nonce, Room granted, Caller from) {
    caller = from;
    database = from.database();
    declared = keys;
    room = granted;
    isFirstVersion = false;
    usedAtStart = keyspace.census().usedBytes();
    seed = nonce;
    random = null;
    scripts.startUnit(granted);
    firstVersion.start(false, keyspace.census());
  }

  /** Has the unit that was just started run by the rules of version 1, and returns those. */
  public FirstVersion asFirstVersion(boolean memoryFull) {
    isFirstVersion = true;
    firstVersion.start(memoryFull, keyspace.census());
    return firstVersion;
  }

  /** Starts a request: a command, or a transaction or script with all of its commands. */
  public void beginRequest() {
    hasWritten = false;
    mayUseReserve = false;
  }

  /** The error for a request that the unit's user may not run, if it is one. */
  @Nullable ErrorReply refusal(Command command, Request request, Call.Origin origin) {
    Denial denial = denial(command, request);
    if (denial == null) {
      return null;
    }
    observer.denied(command, denial, origin, keyspace.nowMillis());
    return denial.error(origin);
  }

  /** Why the unit's user may not run the request, if that is so. */
  public @Nullable Denial denial(Command command, Request request) {
    return users.admitsAll(caller.userId())
        ? null
        : Permissions.check(users, caller.user(), caller.userId(), command, request, budget);
  }

  /**
   * As in Redis, it is a script's first write that tells whether it may go on when memory is short.
   */
  public void noteWrite(boolean grows) {
    mayUseReserve |= !hasWritten && !grows;
    hasWritten = true;
  }

  /** What the unit has left of its room, which is below zero if it has used the reserve. */
  public long freeBytes() {
    return room.freeBytes() - (keyspace.census().usedBytes() - usedAtStart);
  }

  /** Whether the unit so far, and these further bytes, fit the room. */
  public boolean fits(long moreBytes) {
    return moreBytes <= freeBytes() + (mayUseReserve ? room.reserveBytes() : 0);
  }

  /** A number that no other unit has. */
  public long nonce() {
    return seed;
  }

  /** The same sequence on every replica: of the JDK's generators, only this one is specified. */
  public Random random() {
    if (random == null) {
      random = new Random(seed);
    }
    return random;
  }
}
