package dev.curia.cli.client;

import dev.curia.cli.terminal.Progress;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.BackupPiece;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.MemberRequest;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import dev.curia.server.admin.StatusText;
import dev.curia.server.admin.VerificationText;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks through the service {@code curia.Admin}. */
record EtcdAdmin(EtcdClient client) implements Admin {
  @Override
  public Status status() throws IOException {
    return StatusText.parse(client.ask(Methods.CURIA_STATUS, Empty.getDefaultInstance()).getText());
  }

  @Override
  public Status addMember(String name, String address) throws IOException {
    return StatusText.parse(
        client
            .ask(
                Methods.CURIA_ADD,
                MemberRequest.newBuilder().setName(name).setAddress(address).build())
            .getText());
  }

  @Override
  public Status removeMember(String name) throws IOException {
    return StatusText.parse(
        client
            .ask(Methods.CURIA_REMOVE, MemberRequest.newBuilder().setName(name).build())
            .getText());
  }

  @Override
  public Verification verify() throws IOException {
    return VerificationText.parse(
        client.ask(Methods.CURIA_VERIFY, Empty.getDefaultInstance()).getText());
  }

  @Override
  public void backUp(OutputStream out) throws IOException {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    OutputStream shown = Progress.of("Backing up", out);
    client
        .open(
            Methods.CURIA_BACKUP,
            new EtcdClient.Listener<BackupPiece>() {
              @Override
              public void response(BackupPiece piece) {
                try {
                  piece.getData().writeTo(shown);
                } catch (IOException e) {
                  ended(Code.CANCELED.because(String.valueOf(e.getMessage())));
                }
              }

              @Override
              public void ended(@Nullable EtcdException failure) {
                var _ = failure == null ? done.complete(true) : done.completeExceptionally(failure);
              }
            })
        .send(Empty.getDefaultInstance());
    client.await(done);
    shown.close();
  }

  @Override
  public void close() {
    client.close();
  }
}
