package dev.curia.benchmarks.aeron;

import dev.curia.benchmarks.Data;
import dev.curia.benchmarks.Driver;
import dev.curia.benchmarks.Operation;
import io.aeron.Aeron;
import io.aeron.cluster.client.AeronCluster;
import io.aeron.driver.MediaDriver;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.NoOpLock;
import org.agrona.concurrent.SleepingIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.YieldingIdleStrategy;

/** Aeron's own client over UDP, with its media driver run on the same thread. */
public final class AeronDriver implements Driver {
  private static final int RING = 1 << 16;
  private static final int MAX_POLLS = 200;

  private final IdleStrategy idleStrategy = Transport.idleStrategy();
  private final UnsafeBuffer message =
      new UnsafeBuffer(new byte[Transport.WRITE_BYTES * Operation.MAX_BATCH]);

  // The requests that are not yet sent.
  private final int[] slots = new int[RING];
  private final int[] keys = new int[RING];
  private int head;
  private int tail;

  private Operation operation = Operation.WRITE;
  private AgentInvoker mediaDriver;
  private Aeron aeron;
  private AeronCluster cluster;

  @Override
  public void connect(List<Integer> ports, Replies replies) {
    int basePort = Integer.getInteger("base");
    String directory = Transport.directory(basePort, "client");
    mediaDriver =
        MediaDriver.launch(Transport.driver(directory, basePort + 60)).sharedAgentInvoker();
    aeron =
        Aeron.connect(
            new Aeron.Context()
                .aeronDirectoryName(directory)
                .useConductorAgentInvoker(true)
                .driverAgentInvoker(mediaDriver)
                .awaitingIdleStrategy(YieldingIdleStrategy.INSTANCE)
                .clientLock(NoOpLock.INSTANCE));
    cluster =
        AeronCluster.connect(
            new AeronCluster.Context()
                .aeron(aeron)
                .agentInvoker(mediaDriver)
                .idleStrategy(new SleepingIdleStrategy(200_000))
                .messageTimeoutNs(30_000_000_000L)
                .isIngressExclusive(true)
                .ingressChannel(Transport.INGRESS)
                .ingressEndpoints(
                    IntStream.range(0, 3)
                        .mapToObj(id -> id + "=" + Transport.HOST + (basePort + id))
                        .collect(Collectors.joining(",")))
                .egressChannel(
                    "aeron:udp?endpoint="
                        + Transport.HOST
                        + (basePort + 70)
                        + "|term-length=4m"
                        + Transport.LOOPBACK
                        + Transport.LARGE_MTU)
                .egressListener((session, timestamp, reply, offset, length, header) -> {
                  if (operation.reads()) {
                    replies.done(reply.getInt(offset), length == Integer.BYTES + Data.VALUE_BYTES);
                  } else {
                    for (int at = 0; at < length; at += Integer.BYTES) {
                      replies.done(reply.getInt(offset + at), true);
                    }
                  }
                }));
  }

  @Override
  public void send(int slot, Operation kind, int key) {
    operation = kind;
    slots[tail & (RING - 1)] = slot;
    keys[tail++ & (RING - 1)] = key;
  }

  @Override
  public void poll() {
    int work = 0;
    while (head != tail && offer()) {
      work++;
    }
    work += mediaDriver.invoke() + aeron.conductorAgentInvoker().invoke();
    for (int polls = 0, count; polls < MAX_POLLS && (count = cluster.pollEgress()) > 0; polls++) {
      work += count;
    }
    idleStrategy.idle(work);
  }

  /** Tells whether the next message is done with. A probe that finds no leader is dropped. */
  private boolean offer() {
    int count =
        operation == Operation.BATCHED_WRITE ? Math.min(Operation.MAX_BATCH, tail - head) : 1;
    int stride = operation.reads() ? Transport.READ_BYTES : Transport.WRITE_BYTES;
    for (int i = 0; i < count; i++) {
      int index = (head + i) & (RING - 1);
      message.putInt(i * stride, slots[index]);
      message.putBytes(i * stride + Integer.BYTES, Data.key(keys[index]));
      if (!operation.reads()) {
        message.putBytes(i * stride + Transport.READ_BYTES, Data.value(keys[index]));
      }
    }
    if (cluster.offer(message, 0, count * stride) < 0 && operation != Operation.PROBE) {
      return false;
    }
    head += count;
    return true;
  }

  @Override
  public void close() {
    cluster.close();
  }
}
