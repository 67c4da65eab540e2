package dev.curia.replication.journal;

import dev.curia.replication.caesar.Quorums;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Lists;
import dev.curia.replication.model.LogMark;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far each peer's log is known to have reached. It is kept in this replica's own log, so that a
 * peer that is started from an old copy is found out even after all have restarted.
 */
public final class PeerMarks {
  private static final int MAX_KEPT = 16;

  private final Map<Long, LogMark> byIdentity = new TreeMap<>();

  /**
   * Notes a frame's mark, and tells whether its sender can be trusted. The evidence against one
   * that cannot is kept, however far its new log grows. A late frame of an earlier incarnation
   * looks the same, which is why only the sender itself draws the conclusion.
   */
  public boolean admit(LogMark mark) {
    LogMark known = of(mark.identity());
    if (mark.hasForgotten(known)) {
      return false;
    }
    if (mark.end() > known.end()) {
      byIdentity.put(mark.identity(), mark);
    }
    return true;
  }

  public LogMark of(long identity) {
    return byIdentity.getOrDefault(identity, LogMark.NONE);
  }

  /**
   * One that has lost its vote is kept too, since a copy of it may come from a time when it had
   * one.
   */
  void trim(Epoch epoch) {
    if (byIdentity.size() > MAX_KEPT) {
      byIdentity.keySet().removeIf(identity -> epoch.indexOf(identity) == Quorums.FOLLOWER);
    }
  }

  void encode(Encoder out) {
    Lists.encode(List.copyOf(byIdentity.values()), out, mark -> mark.encode(out));
  }

  /** Replaces all by what was encoded. */
  void load(Decoder in) {
    byIdentity.clear();
    Lists.decode(in, () -> LogMark.decode(in)).forEach(this::admit);
  }
}
