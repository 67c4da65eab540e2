package dev.curia.cli.client;

import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/** What an operator asks of a replica, over either API. */
public interface Admin extends Closeable {
  Status status() throws IOException;

  Status addMember(String name, String address) throws IOException;

  Status removeMember(String name) throws IOException;

  Verification verify() throws IOException;

  /** Writes a backup of the cluster, and shows the progress. */
  void backUp(OutputStream out) throws IOException;
}
