package dev.curia.benchmarks;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;

/** The client of a {@link Front}. Load goes to the first port, and probes go to all. */
public final class FrontDriver implements Driver {
  private static final int REPLY_HEADER_BYTES = 6;

  private final List<Connection> connections = new ArrayList<>();
  private Selector selector;
  private Replies replies;
  private boolean expectsValues;

  @Override
  public void connect(List<Integer> ports, Replies replies) throws IOException {
    this.replies = replies;
    selector = Selector.open();
    for (int port : ports) {
      connections.add(new Connection(port, selector));
    }
  }

  @Override
  public void send(int slot, Operation operation, int key) {
    expectsValues = operation.reads();
    switch (operation) {
      case PROBE -> connections.forEach(connection -> put(connection, slot, Operation.WRITE, key));
      case CREATE -> put(connections.get(0), slot, Operation.BATCHED_WRITE, key);
      default -> put(connections.get(0), slot, operation, key);
    }
  }

  private static void put(Connection connection, int slot, Operation operation, int key) {
    connection.out.put((byte) operation.letter).putInt(slot).put(Data.key(key));
    if (!operation.reads()) {
      connection.out.put(Data.value(key));
    }
  }

  @Override
  public void poll() throws IOException {
    for (Connection connection : List.copyOf(connections)) {
      try {
        connection.flush();
      } catch (IOException killed) {
        drop(connection);
      }
    }
    selector.select(key -> read((Connection) key.attachment()), 1);
  }

  private void drop(Connection connection) {
    connections.remove(connection);
    connection.channel.keyFor(selector).cancel();
  }

  private void read(Connection connection) {
    ByteBuffer in;
    try {
      in = connection.fill();
    } catch (IOException killed) {
      drop(connection);
      return;
    }
    while (in.remaining() >= REPLY_HEADER_BYTES
        && in.remaining() >= REPLY_HEADER_BYTES + in.get(in.position() + REPLY_HEADER_BYTES - 1)) {
      int slot = in.getInt();
      boolean succeeded = in.get() == 1;
      int length = in.get();
      in.position(in.position() + length);
      replies.done(slot, succeeded && (length == Data.VALUE_BYTES || !expectsValues));
    }
    in.compact();
  }
}
