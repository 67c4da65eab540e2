package dev.curia.cli.client;

import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import dev.curia.server.admin.VerificationText;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Asks through the CURIA command. */
record RedisAdmin(Session session) implements Admin {
  @Override
  public Status status() throws IOException {
    return session.status("CURIA", "MEMBERS");
  }

  @Override
  public Status addMember(String name, String address) throws IOException {
    return session.status("CURIA", "ADD", name, address);
  }

  @Override
  public Status removeMember(String name) throws IOException {
    return session.status("CURIA", "REMOVE", name);
  }

  @Override
  public Verification verify() throws IOException {
    return VerificationText.parse(session.text("CURIA", "VERIFY"));
  }

  @Override
  public void backUp(OutputStream out) throws IOException {
    try (InputStream in = Download.open(session, "Backing up")) {
      in.transferTo(out);
    }
  }

  @Override
  public void close() throws IOException {
    session.close();
  }
}
