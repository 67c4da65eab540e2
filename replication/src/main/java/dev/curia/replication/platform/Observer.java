package dev.curia.replication.platform;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.wire.PeerMessage;

/** Hears what a node does: for the operator's log, and for tracing a run step by step. */
public interface Observer {
  /**
   * Something happened that an operator may want to know. The text says what to do, if anything.
   */
  void report(Event event, String text);

  /** The protocol changed its durable state, though not yet on disk. */
  default void appended(Epoch epoch, Entry entry) {}

  /** An entry of an earlier incarnation was read back. */
  default void replayed(Epoch epoch, Entry entry) {}

  /** A message was put into the next frame for a peer. */
  default void sent(String to, PeerMessage message) {}

  /**
   * The protocol has sent a message, which leaves only once its batch is read back from the log.
   */
  default void deferred(Message message) {}

  /** A batch is about to run, live or in replay. */
  default void running(Epoch epoch, Command command) {}

  /** The protocol took a branch. */
  default void reached(Branch branch) {}
}
