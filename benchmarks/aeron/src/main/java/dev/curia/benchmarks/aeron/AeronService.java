package dev.curia.benchmarks.aeron;

import dev.curia.benchmarks.Front;
import dev.curia.benchmarks.Store;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.cluster.codecs.CloseReason;
import io.aeron.cluster.service.ClientSession;
import io.aeron.cluster.service.Cluster;
import io.aeron.cluster.service.ClusteredService;
import io.aeron.logbuffer.Header;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Runs writes and reads, both of which come through the log. */
final class AeronService implements ClusteredService {
  private static final int MAX_OFFERS = 1_000_000;

  private final Store store = new Store();
  private final UnsafeBuffer reply = new UnsafeBuffer(new byte[2048]);
  private Cluster cluster;

  @Override
  public void onSessionMessage(
      ClientSession session,
      long timestamp,
      DirectBuffer message,
      int offset,
      int length,
      Header header) {
    int replyBytes =
        length > Transport.READ_BYTES ? write(message, offset, length) : read(message, offset);
    for (int offers = 0; session != null && offers < MAX_OFFERS; offers++) {
      long result = session.offer(reply, 0, replyBytes);
      if (result != Publication.BACK_PRESSURED && result != Publication.ADMIN_ACTION) {
        break;
      }
      cluster.idleStrategy().idle();
    }
  }

  /** The reply is the slots. */
  private int write(DirectBuffer message, int offset, int length) {
    int size = 0;
    for (int at = offset; at < offset + length; at += Transport.WRITE_BYTES) {
      reply.putInt(size, message.getInt(at));
      size += Integer.BYTES;
      message.getBytes(
          at + Transport.READ_BYTES, store.cell(message.getLong(at + 4), message.getLong(at + 12)));
    }
    return size;
  }

  /** The reply is the slot and any value. */
  private int read(DirectBuffer message, int offset) {
    reply.putInt(0, message.getInt(offset));
    byte[] value = store.find(message.getLong(offset + 4), message.getLong(offset + 12));
    if (value == null) {
      return Integer.BYTES;
    }
    reply.putBytes(Integer.BYTES, value);
    return Integer.BYTES + value.length;
  }

  @Override
  public void onStart(Cluster started, Image snapshot) {
    cluster = started;
  }

  @Override
  public void onRoleChange(Cluster.Role role) {
    if (role == Cluster.Role.LEADER) {
      Front.announceLeader();
    }
  }

  @Override
  public void onSessionOpen(ClientSession session, long timestamp) {}

  @Override
  public void onSessionClose(ClientSession session, long timestamp, CloseReason reason) {}

  @Override
  public void onTimerEvent(long correlation, long timestamp) {}

  @Override
  public void onTakeSnapshot(ExclusivePublication snapshot) {}

  @Override
  public void onTerminate(Cluster ended) {}
}
