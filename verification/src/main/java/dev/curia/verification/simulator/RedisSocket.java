package dev.curia.verification.simulator;

import dev.curia.redis.client.Clients;
import dev.curia.redis.client.Connection;
import dev.curia.redis.client.Transport;
import dev.curia.verification.redis.CommandGenerator;
import dev.curia.verification.redis.RespValue;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** A Redis client's connection, in memory. Each request must get one reply, unless it closes. */
final class RedisSocket implements Transport {
  private final Life life;
  private final Connection connection;
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
  private final ByteArrayOutputStream unread = new ByteArrayOutputStream();
  private final Queue<Consumer<RespValue>> unanswered = new ArrayDeque<>();
  private boolean closed;

  RedisSocket(Life life, Clients clients) {
    this.life = life;
    this.connection = clients.connect(this);
  }

  /** Requests of one moment arrive together, as a pipeline. */
  void send(List<String> words, Consumer<RespValue> onReply) {
    if (unsent.size() == 0) {
      life.post(0, this::deliver);
    }
    unsent.writeBytes(CommandGenerator.encode(words));
    unanswered.add(onReply);
  }

  private void deliver() {
    connection.received(ByteBuffer.wrap(unsent.toByteArray()));
    unsent.reset();
    connection.proceed();
  }

  boolean isClosed() {
    return closed || !life.isAlive();
  }

  boolean isIdle() {
    return isClosed() || unanswered.isEmpty();
  }

  @Override
  public void write(byte[] array, int offset, int length) {
    unread.write(array, offset, length);
  }

  @Override
  public void flush() {
    ByteArrayInputStream in = new ByteArrayInputStream(unread.toByteArray());
    unread.reset();
    try {
      while (in.available() > 0) {
        unanswered.remove().accept(RespValue.read(in));
      }
    } catch (IOException e) {
      throw new Violation("a reply is cut short", e);
    }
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
    closed = true;
  }

  @Override
  public String remoteAddress() {
    return "client:1";
  }
}
