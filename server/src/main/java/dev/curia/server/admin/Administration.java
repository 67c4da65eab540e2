package dev.curia.server.admin;

import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.server.Completion;

/** What an operator asks of the replica. Completions run later, on the loop. */
public interface Administration {
  /** A backup that is being read. */
  interface Download {
    long size();

    /** Reads some of the bytes that remain. */
    void read(Completion<byte[]> completion);

    void close();
  }

  void addMember(String name, String address, Completion<Status> completion);

  void removeMember(String name, Completion<Status> completion);

  void backup(Completion<Download> completion);

  void verify(Completion<Verification> completion);
}
