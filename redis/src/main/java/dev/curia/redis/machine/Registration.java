package dev.curia.redis.machine;

import dev.curia.redis.command.Subscribers;
import dev.curia.redis.events.KeyspaceListener;
import dev.curia.redis.events.TopicKind;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import java.util.List;

/**
 * A change to one replica's counts of {@link Subscribers}.
 *
 * @param token under which the replica tells them. But for a start, another token makes it void
 * @param changes how many changes the replica has told, with these
 */
public record Registration(Key replica, Kind kind, long token, long changes, List<Count> counts) {
  /** What becomes of the counts that the replica has told before. */
  public enum Kind {
    /** They are replaced. */
    START,
    UPDATE,

    /** They go, since the replica has. Another tells that. */
    END
  }

  /** The subscribers of one topic, which may be none. */
  public record Count(TopicKind kind, Key topic, long subscribers) {}

  Encoder encode() {
    Encoder out =
        new Encoder()
            .bytes(replica.toBytes())
            .string(kind.name())
            .int64(token)
            .varint(changes)
            .varint(counts.size());
    counts.forEach(count ->
        out.int8(count.kind.letter).bytes(count.topic.toBytes()).varint(count.subscribers));
    return out;
  }

  /** Runs a stored one, and tells whether it took effect. */
  static boolean run(Decoder in, Subscribers subscribers, KeyspaceListener listener) {
    Key replica = Key.wrap(in.bytes());
    Kind kind = Kind.valueOf(in.string());
    long token = in.int64();
    listener.registered(token, in.varint());
    if (kind != Kind.START && subscribers.token(replica) != token) {
      return false;
    } else if (kind != Kind.UPDATE) {
      subscribers.reset(replica, kind == Kind.START ? token : 0);
    }
    for (int left = in.count(); left > 0; left--) {
      subscribers.set(replica, TopicKind.of(in.int8()), Unit.decodeKey(in), in.varint());
    }
    return true;
  }
}
