package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Message;

/** What the protocol asks of its surroundings. No call may re-enter the protocol. */
public interface Effects {
  /** Adds to the log, and returns the position. The entries of one step survive all or none. */
  long append(Entry entry);

  /** Sends to another replica at once. */
  void send(int to, Message message);

  /** Delivers the message, perhaps to this replica, once every entry so far is on disk. */
  void sendAfterSync(int to, Message message);

  /** Runs the step once every entry so far is on disk. */
  void afterSync(Runnable step);

  /** Tells how a command of this replica was decided. After a NOOP it may be proposed anew. */
  void decided(long id, Decision decision, Branch path);

  /** Tells that only the replica's checkpoint can bring this one up to date. */
  void behind(int replica);

  /** Counts a branch. */
  void reached(Branch branch);
}
