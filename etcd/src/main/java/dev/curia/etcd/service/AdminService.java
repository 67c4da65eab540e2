package dev.curia.etcd.service;

import com.google.protobuf.UnsafeByteOperations;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.backend.Logins;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.proto.BackupPiece;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.TextResponse;
import dev.curia.replication.machine.Status;
import dev.curia.replication.server.Completion;
import dev.curia.server.admin.Administration;
import dev.curia.server.admin.StatusText;
import dev.curia.server.admin.VerificationText;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the {@code curia} command asks. */
final class AdminService {
  private static final int MAX_BACKUPS = 8;

  private final Backend backend;
  private final Logins logins;
  private final Administration administration;
  private int backups;

  AdminService(Backend backend, Logins logins, Administration administration) {
    this.backend = backend;
    this.logins = logins;
    this.administration = administration;
  }

  void addTo(Routes routes) {
    routes.unary(
        Methods.CURIA_STATUS,
        (_, caller, call) -> {
          backend.data().users().admit(caller);
          call.reply(text(StatusText.of(backend.loop().status())));
        });
    routes.unary(
        Methods.CURIA_VERIFY,
        (_, caller, call) ->
            asRoot(
                caller,
                call,
                () ->
                    administration.verify(
                        relay(call, found -> call.reply(text(VerificationText.of(found)))))));
    routes.unary(
        Methods.CURIA_ADD,
        (request, caller, call) ->
            asRoot(
                caller,
                call,
                () ->
                    administration.addMember(
                        request.getName(), request.getAddress(), replyWithStatus(call))));
    routes.unary(
        Methods.CURIA_REMOVE,
        (request, caller, call) ->
            asRoot(
                caller,
                call,
                () -> administration.removeMember(request.getName(), replyWithStatus(call))));
    routes.unary(
        Methods.CURIA_IMPORT,
        (request, caller, call) -> backend.submit(new Command(Kind.IMPORT, caller, request), call));
    routes.lasting(Methods.CURIA_BACKUP, BackupCall::new);
  }

  private static TextResponse text(String text) {
    return TextResponse.newBuilder().setText(text).build();
  }

  private Completion<Status> replyWithStatus(Call call) {
    return relay(call, status -> call.reply(text(StatusText.of(status))));
  }

  /** The check needs the latest state: a replica that is being rebuilt knows of no users at all. */
  private void asRoot(Caller caller, Call call, Runnable action) {
    backend.read(
        _ -> caller,
        _ -> {
          backend.data().users().requireRoot(caller);
          action.run();
        },
        call::fail);
  }

  /** An operator gets a failure in the library's own words. */
  private static <T> Completion<T> relay(Call call, Consumer<T> done) {
    return new Completion<>() {
      @Override
      public void succeeded(T result) {
        done.accept(result);
      }

      @Override
      public void failed(RuntimeException failure) {
        call.fail(Code.FAILED_PRECONDITION.because(String.valueOf(failure.getMessage())));
      }
    };
  }

  /** Reads a piece whenever the client has taken the one before. */
  private final class BackupCall implements Handler<Empty> {
    private final Call call;
    private Administration.@Nullable Download download;
    private boolean isReading;
    private boolean isClosed;
    private long sent;

    BackupCall(Call call) {
      this.call = call;
      backups++;
    }

    @Override
    public void request(Empty request) {
      Refusal.TOO_MANY_REQUESTS.when(backups > MAX_BACKUPS);
      logins.identify(
          call,
          caller -> asRoot(caller, call, () -> administration.backup(relay(call, this::begin))));
    }

    private void begin(Administration.Download opened) {
      download = opened;
      if (isClosed) {
        opened.close();
      } else {
        drained();
      }
    }

    @Override
    public void drained() {
      Administration.Download source = download;
      if (source == null || isReading || !call.isWritable()) {
        return;
      } else if (sent == source.size()) {
        call.end();
        return;
      }
      isReading = true;
      source.read(
          relay(
              call,
              bytes -> {
                isReading = false;
                sent += bytes.length;
                call.send(
                    BackupPiece.newBuilder()
                        .setTotalBytes(source.size())
                        .setData(UnsafeByteOperations.unsafeWrap(bytes))
                        .build());
                drained();
              }));
    }

    @Override
    public void closed(boolean cancelled) {
      isClosed = true;
      backups--;
      if (download != null) {
        download.close();
      }
    }
  }
}
