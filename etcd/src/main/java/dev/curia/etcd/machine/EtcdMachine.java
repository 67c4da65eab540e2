package dev.curia.etcd.machine;

import com.google.protobuf.Message;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.auth.UserChanges;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.GrantPermissionRequest;
import dev.curia.etcd.proto.GrantRoleRequest;
import dev.curia.etcd.proto.Header;
import dev.curia.etcd.proto.ImportRequest;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.NameRequest;
import dev.curia.etcd.proto.PasswordRequest;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.Receipt;
import dev.curia.etcd.proto.RevokePermissionRequest;
import dev.curia.etcd.proto.RevokeRoleRequest;
import dev.curia.etcd.proto.RoleRequest;
import dev.curia.etcd.proto.Secret;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.etcd.proto.UserAddRequest;
import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.EntryCodec;
import dev.curia.etcd.store.Ledger;
import dev.curia.etcd.store.Meter;
import dev.curia.replication.Replica;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.server.LiveMachine;

/** etcd's store as a state machine of the library. */
public final class EtcdMachine implements LiveMachine<Command, Entry, Outcome> {
  private static final Keys ORDERED = Keys.writing(Ledger.ORDER);

  /** The changes that one command frees, in a few milliseconds. */
  private static final int SWEEP_SLICE = 10_000;

  private final Headers headers = new Headers();
  private Observer observer = new Observer() {};
  private Data data = emptyData();

  /**
   * Hears what happens to this replica's state, from inside the command. It must not call the
   * replica.
   */
  public interface Observer {
    default void changed(Change change) {}

    /** The state is another, and the changes that led to it will not be told. */
    default void replaced() {}

    default void usersChanged() {}
  }

  /** Describes a replica of this machine. */
  public Replica.Builder<Command, Entry, Outcome> describe() {
    return Replica.builder(this).codecs(Command.CODEC, new EntryCodec(), Outcome.CODEC);
  }

  private Data emptyData() {
    return Data.empty(change -> observer.changed(change));
  }

  /** Use it on the replica's thread, and do not keep it. */
  public Data data() {
    return data;
  }

  public Headers headers() {
    return headers;
  }

  public void observe(Observer only) {
    observer = only;
  }

  @Override
  public String name() {
    return "etcd";
  }

  @Override
  public Keys keys(Command command) {
    if (command.isBarrier() || command.kind() == Kind.IMPORT) {
      return Keys.all();
    }
    return switch (command.request()) {
      case LeaseId lease when command.kind() == Kind.RENEW ->
          Keys.writing(Ledger.keyOfLease(lease.getID()));
      case LeaseId lease -> Keys.writing(Ledger.ORDER, Ledger.keyOfLease(lease.getID()));
      case LeaseGrantRequest lease -> Keys.writing(Ledger.ORDER, Ledger.keyOfLease(lease.getID()));
      default -> ORDERED;
    };
  }

  @Override
  public Outcome apply(Command command, State<Entry> state) {
    data.ledger().use(state);
    try {
      return new Outcome.Done(command.kind(), run(command, state));
    } catch (EtcdException refusal) {
      return new Outcome.Refused(refusal.code, refusal.text);
    } catch (Ledger.Shortage shortage) {
      return new Outcome.NeedsRoom();
    } catch (RuntimeException bug) {
      // The library would take back the puts and go on, with indexes that still have them.
      throw new AssertionError("the indexes may no longer match the state", bug);
    } finally {
      data.ledger().use(null);
    }
  }

  private Message run(Command command, State<Entry> state) {
    Caller caller = command.caller();
    Message request = command.request();
    return switch (command.kind()) {
      case PUT -> new Transaction(data, headers, caller, state).run((PutRequest) request);
      case DELETE_RANGE ->
          new Transaction(data, headers, caller, state).run((DeleteRangeRequest) request);
      case TXN -> new Transaction(data, headers, caller, state).run((TxnRequest) request);
      case GRANT ->
          new LeaseCommands(data, state)
              .grant((LeaseGrantRequest) request, caller)
              .setHeader(header())
              .build();
      case RENEW -> new LeaseCommands(data, state).renew((LeaseId) request);
      case REVOKE -> {
        new LeaseCommands(data, state).revoke((LeaseId) request, caller);
        yield receipt();
      }
      default -> {
        data.users().requireRoot(caller);
        administer(command.kind(), request, state);
        yield receipt();
      }
    };
  }

  private void administer(Kind kind, Message request, State<Entry> state) {
    switch (kind) {
      case COMPACT -> {
        data.requireWhole();
        data.history().compact(((CompactionRequest) request).getRevision());
        data.history().sweep(SWEEP_SLICE, Meter.unlimited(state));
      }
      case SWEEP -> data.history().sweep(SWEEP_SLICE, Meter.unlimited(state));
      case EXPIRE -> new LeaseCommands(data, state).expire((LeaseId) request);
      case IMPORT -> importStep((ImportRequest) request, state);
      default -> {
        changeUsers(kind, request, new UserChanges(data.users(), data.ledger()));
        observer.usersChanged();
      }
    }
  }

  private void importStep(ImportRequest request, State<Entry> state) {
    if (request.getRevision() > 0) {
      Data next = emptyData();
      new Importing(data, state).begin(request, next);
      data = next;
      observer.replaced();
    } else {
      new Importing(data, state).add(request);
    }
  }

  private static void changeUsers(Kind kind, Message request, UserChanges users) {
    switch (kind) {
      case SECRET -> users.offerSecret((Secret) request);
      case AUTH_ENABLE -> users.enable();
      case AUTH_DISABLE -> users.disable();
      case USER_ADD -> users.addUser((UserAddRequest) request);
      case USER_DELETE -> users.deleteUser((NameRequest) request);
      case CHANGE_PASSWORD -> users.changePassword((PasswordRequest) request);
      case GRANT_ROLE -> users.grantRole((GrantRoleRequest) request);
      case REVOKE_ROLE -> users.revokeRole((RevokeRoleRequest) request);
      case ROLE_ADD -> users.addRole((NameRequest) request);
      case ROLE_DELETE -> users.deleteRole((RoleRequest) request);
      case GRANT_PERMISSION -> users.grantPermission((GrantPermissionRequest) request);
      case REVOKE_PERMISSION -> users.revokePermission((RevokePermissionRequest) request);
      default -> throw new IllegalArgumentException(kind + " is not about users");
    }
  }

  /** The header of a response that is made now. */
  public Header header() {
    return headers.at(data.history().revision());
  }

  private Receipt receipt() {
    return Receipt.newBuilder().setHeader(header()).build();
  }

  @Override
  public void restored(StateView<Entry> state) {
    data = emptyData();
    data.load(state);
    observer.replaced();
  }

  @Override
  public long dataBytes() {
    return data.ledger().bytes();
  }

  @Override
  public long hiddenKeys() {
    return data.ledger().entries() - data.history().liveKeys();
  }
}
