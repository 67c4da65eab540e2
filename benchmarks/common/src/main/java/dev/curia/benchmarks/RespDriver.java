package dev.curia.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** SET and GET, on as many connections as the property "connections" says, or one for each port. */
public final class RespDriver implements Driver {
  private static final byte[] SET = "*3\r\n$3\r\nSET\r\n$16\r\n".getBytes(US_ASCII);
  private static final byte[] GET = "*2\r\n$3\r\nGET\r\n$16\r\n".getBytes(US_ASCII);
  private static final byte[] VALUE_HEADER = "\r\n$100\r\n".getBytes(US_ASCII);
  private static final byte[] LINE_END = "\r\n".getBytes(US_ASCII);

  private final List<Pipeline> pipelines = new ArrayList<>();
  private Selector selector;
  private Replies replies;

  private static final class Pipeline extends Connection {
    final Queue<Integer> slots = new ArrayDeque<>();

    Pipeline(int port, Selector selector) throws IOException {
      super(port, selector);
    }
  }

  @Override
  public void connect(List<Integer> ports, Replies replies) throws IOException {
    this.replies = replies;
    selector = Selector.open();
    for (int i = 0; i < Math.max(ports.size(), Integer.getInteger("connections", 1)); i++) {
      pipelines.add(new Pipeline(ports.get(i % ports.size()), selector));
    }
  }

  @Override
  public void send(int slot, Operation operation, int key) {
    Pipeline pipeline = pipelines.get(slot % pipelines.size());
    if (operation.reads()) {
      pipeline.out.put(GET).put(Data.key(key)).put(LINE_END);
    } else {
      pipeline.out.put(SET).put(Data.key(key)).put(VALUE_HEADER).put(Data.value(key)).put(LINE_END);
    }
    pipeline.slots.add(slot);
  }

  @Override
  public void poll() throws IOException {
    for (Pipeline pipeline : pipelines) {
      pipeline.flush();
    }
    selector.select(key -> read((Pipeline) key.attachment()), 1);
  }

  private void read(Pipeline pipeline) {
    ByteBuffer in;
    try {
      in = pipeline.fill();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    while (in.remaining() > 2) {
      int start = in.position();
      int end = start;
      while (end < in.limit() && in.get(end) != '\n') {
        end++;
      }
      boolean hasValue = in.get(start) == '$' && in.get(start + 1) != '-';
      end += 1 + (hasValue ? Data.VALUE_BYTES + LINE_END.length : 0);
      if (end > in.limit()) {
        break;
      }
      in.position(end);
      replies.done(pipeline.slots.remove(), hasValue || in.get(start) == '+');
    }
    in.compact();
  }
}
