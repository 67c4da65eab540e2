package dev.curia.redis.client.push;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.events.TopicKind;
import dev.curia.redis.resp.Reply;
import dev.curia.replication.server.Room;
import java.util.List;

/**
 * One published message. However many subscribers it has, it is in memory once and counted once.
 */
public final class Publication {
  private static final int OVERHEAD_BYTES = 256;
  private static final byte[] LINE_END = {'\r', '\n'};

  private final Subscriptions subscriptions;
  private final Fate fate;
  private final byte[] channel;
  private final byte[] payload;
  private long bytes;
  private int holders;

  /** What became of the request that published some messages. */
  static final class Fate {
    boolean isTakenBack;
  }

  Publication(Subscriptions subscriptions, Fate fate, byte[] channel, byte[] payload) {
    this.subscriptions = subscriptions;
    this.fate = fate;
    this.channel = channel;
    this.payload = payload;
    bytes = (long) channel.length + payload.length + Room.paddingBytes(payload.length);
  }

  /** The message for the subscribers of one channel or pattern, in one protocol. */
  SharedBytes message(TopicKind kind, byte[] topic, boolean resp3) {
    Reply head = new Reply();
    head.resp3(resp3);
    head.push(kind == TopicKind.PATTERN ? 4 : 3);
    head.bulk(kind.prefix + "message");
    if (kind == TopicKind.PATTERN) {
      head.bulk(topic);
    }
    head.bulkHeader(channel.length);
    byte[] middle = ("\r\n$" + payload.length + "\r\n").getBytes(ISO_8859_1);
    long more = OVERHEAD_BYTES + (long) head.size();
    bytes += more;
    subscriptions.heldBytes += holders > 0 ? more : 0;
    return SharedBytes.of(List.of(head.toBytes(), channel, middle, payload, LINE_END), this);
  }

  public void hold() {
    subscriptions.heldBytes += SharedBytes.REFERENCE_BYTES + (holders++ == 0 ? bytes : 0);
  }

  void release() {
    subscriptions.heldBytes -= SharedBytes.REFERENCE_BYTES + (--holders == 0 ? bytes : 0);
  }

  boolean isVoid() {
    return fate.isTakenBack;
  }
}
