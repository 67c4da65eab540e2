package dev.curia.redis.command;

import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;

/** Finds the stored keys that a request may touch. It never fails: the command does, later. */
public interface KeySpec {
  KeySpec NONE = (request, declaration) -> {};
  KeySpec ALL = (request, declaration) -> declaration.all();
  KeySpec FIRST = new Range(1, 1, 1);
  KeySpec FIRST_TWO = new Range(1, 2, 1);
  KeySpec EVERY = new Range(1, -1, 1);
  KeySpec BEFORE_TIMEOUT = new Range(1, -2, 1);

  void declare(Request request, Declaration declaration);

  /** Receives keys, which may share the request's array. */
  interface Declaration {
    /** The database that the request runs in. */
    int database();

    /** A client's key. Reading it may expire it, so it always counts as written. */
    void key(Key key);

    /** Every key. */
    void all();

    /** One of the server's own keys, which the command only reads. */
    default void readsInternal(Key key) {}

    /** One of the server's own keys, which the command writes. */
    default void writesInternal(Key key) {}

    /** A script's key, which the command writes only if it is allowed to and the key is absent. */
    default void cachesScript(Key key) {}

    /** A script that the command runs, which may be known to reach beyond its keys. */
    default void runsScript(Key key) {}

    /** The command may publish, and count who hears it. */
    default void publishes() {}

    /** A channel, which is declared only so that its messages have one order. */
    default void channel(Key name) {}
  }

  /** Keys at fixed places, as COMMAND describes them. A negative last one counts from the end. */
  record Range(int first, int last, int step) implements KeySpec {
    @Override
    public void declare(Request request, Declaration declaration) {
      int end = last < 0 ? request.count() + last : last;
      for (int i = first; i <= end; i += step) {
        declaration.key(key(declaration.database(), request, i));
      }
    }
  }

  /** The keys that follow their number at this place. */
  static KeySpec counted(int place) {
    return (request, declaration) -> {
      try {
        long count = request.integer(place);
        if (count > 0 && count < request.count() - place) {
          new Range(place + 1, place + (int) count, 1).declare(request, declaration);
        }
      } catch (ErrorReply notANumber) {
        // The command gives the same error before it touches any key.
      }
    };
  }

  static KeySpec both(KeySpec first, KeySpec second) {
    return (request, declaration) -> {
      first.declare(request, declaration);
      second.declare(request, declaration);
    };
  }

  /** The stored key that an argument names. */
  static Key key(int database, Request request, int index) {
    return StoredKeys.of(database, request.array(), request.start(index), request.length(index));
  }

  /** The key at one place. */
  static KeySpec at(int place) {
    return new Range(place, place, 1);
  }
}
