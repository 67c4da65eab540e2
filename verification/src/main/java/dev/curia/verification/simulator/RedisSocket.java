package dev.curia.verification.simulator;

import dev.curia.redis.client.Clients;
import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Transport;
import dev.curia.verification.redis.CommandGenerator;
import dev.curia.verification.redis.RespValue;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** A Redis client's connection, in memory. Each request must get one reply, unless it closes. */
final class RedisSocket implements Transport {
  private final RedisReplica replica;
  private final RedisSession session;
  private final Connection connection;
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
  private final ByteArrayOutputStream unread = new ByteArrayOutputStream();
  private final Queue<Consumer<RespValue>> unanswered = new ArrayDeque<>();
  private long delayMicros;
  private boolean closed;

  RedisSocket(RedisReplica replica, Clients clients, RedisSession session) {
    this.replica = replica;
    this.session = session;
    this.connection = clients.connect(this);
  }

  Incarnation incarnation() {
    return replica.incarnation;
  }

  /** Delays the next pipeline. */
  void holdBack(long micros) {
    delayMicros = micros;
  }

  /** Requests of one moment arrive together, as a pipeline. */
  void send(List<String> words, Consumer<RespValue> onReply) {
    if (unsent.size() == 0) {
      incarnation().post(delayMicros, () -> replica.receive(session, this::deliver));
      delayMicros = 0;
    }
    unsent.writeBytes(CommandGenerator.encode(words));
    session.sent(words);
    unanswered.add(onReply);
  }

  private void deliver() {
    connection.received(ByteBuffer.wrap(unsent.toByteArray()));
    unsent.reset();
    connection.proceed();
  }

  /** The client goes away. Call it on the loop. */
  void hangUp() {
    closed = true;
    connection.close();
  }

  boolean isClosed() {
    return closed || !replica.isAlive();
  }

  boolean isIdle() {
    return isClosed() || session.isIdle();
  }

  @Override
  public void write(byte[] array, int offset, int length) {
    unread.write(array, offset, length);
  }

  @Override
  public void flush() {
    List<RespValue> replies = parse(unread.toByteArray());
    unread.reset();
    for (RespValue reply : replies) {
      session.replied(reply);
      unanswered.remove().accept(reply);
    }
  }

  static List<RespValue> parse(byte[] bytes) {
    ByteArrayInputStream in = new ByteArrayInputStream(bytes);
    List<RespValue> replies = new ArrayList<>();
    try {
      while (in.available() > 0) {
        replies.add(RespValue.read(in));
      }
    } catch (IOException e) {
      throw new Violation("a reply is cut short", e);
    }
    return replies;
  }

  @Override
  public long backlogBytes() {
    return 0;
  }

  @Override
  public void reading(boolean enabled) {
    // A run sends too little to be slowed.
  }

  @Override
  public void close(boolean afterSending) {
    if (afterSending) {
      flush();
    }
    if (!closed) {
      closed = true;
      session.dropped();
    }
  }

  @Override
  public String remoteAddress() {
    return "client:1";
  }
}
