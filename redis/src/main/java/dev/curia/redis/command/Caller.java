package dev.curia.redis.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.acl.User;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/**
 * The connection that a unit comes from.
 *
 * @param connection its id, or 0 for the server itself
 * @param user the name of its user
 * @param userId that user's id, or {@link #RESCUER}
 */
public record Caller(long connection, int database, String user, long userId) {
  /** The id under which no rule applies. No stored user has a negative one. */
  public static final long RESCUER = -1;

  /** The server itself. */
  public static final Caller SERVER = new Caller(0, 0, User.DEFAULT, RESCUER);

  /** That of a unit which names none, as those of version 1 do. */
  public static final Caller UNKNOWN = new Caller(0, 0, User.DEFAULT, 0);

  /** Whether version 1, which names no caller, would run the unit as this one means it. */
  public boolean isPlain() {
    return database == 0 && userId <= 0;
  }

  public void encode(Encoder out) {
    out.varint(connection).int8(database).varint(userId + 1);
    if (userId > 0) {
      out.bytes(user.getBytes(ISO_8859_1));
    }
  }

  public static Caller decode(Decoder in) {
    long connection = in.varint();
    int database = in.int8();
    long userId = in.varint() - 1;
    return new Caller(
        connection,
        database,
        userId > 0 ? new String(in.bytes(), ISO_8859_1) : User.DEFAULT,
        userId);
  }
}
