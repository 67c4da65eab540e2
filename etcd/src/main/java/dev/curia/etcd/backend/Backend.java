package dev.curia.etcd.backend;

import com.google.protobuf.Message;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.machine.Command;
import dev.curia.etcd.machine.Data;
import dev.curia.etcd.machine.EtcdMachine;
import dev.curia.etcd.machine.Kind;
import dev.curia.etcd.machine.Outcome;
import dev.curia.etcd.machine.Transaction;
import dev.curia.etcd.proto.Header;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.Ledger;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownOutcomeException;
import dev.curia.replication.server.Completion;
import dev.curia.replication.server.ReplicaLoop;
import dev.curia.server.admin.Timings;
import dev.curia.server.port.Scheduler;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica and its machine. All of it runs on the replica's thread. */
public record Backend(
    ReplicaLoop<Command, Entry, Outcome> loop,
    EtcdMachine machine,
    Scheduler scheduler,
    Timings timings) {
  private static final Logger LOG = LoggerFactory.getLogger("curia");

  public Data data() {
    return machine.data();
  }

  public Header header() {
    return machine.header();
  }

  public Transaction begin(Caller caller, StateView<Entry> state) {
    return new Transaction(data(), machine.headers(), caller, state);
  }

  /** Orders a command. The response is of the type that its kind names. */
  public void submit(Command command, Consumer<Message> done, Consumer<EtcdException> failed) {
    long start = scheduler.nowNanos();
    loop.submit(
        command,
        completion(
            outcome -> {
              timings.committed(scheduler.nowNanos() - start);
              switch (outcome) {
                case Outcome.Done(Kind _, Message response) -> done.accept(response);
                case Outcome.Refused(Code code, String text) -> failed.accept(code.because(text));
                case Outcome.NeedsRoom _ -> submit(command.asBarrier(), done, failed);
              }
            },
            failed));
  }

  /** Orders a command, and answers the call with what comes of it. */
  public void submit(Command command, Call call) {
    submit(command, call::reply, call::fail);
  }

  /**
   * Runs the query once this replica has every write that was acknowledged before now. Writes are
   * in one order, so waiting for one key is enough for any range.
   */
  public <T> void read(
      Function<StateView<Entry>, T> query, Consumer<T> done, Consumer<EtcdException> failed) {
    loop.read(Ledger.ORDER, query, completion(done, failed));
  }

  /** Answers the call from the latest state, or if that is not needed from this replica's own. */
  public void answer(Call call, boolean mayBeStale, Function<StateView<Entry>, Message> query) {
    if (mayBeStale) {
      loop.readLocal(query, completion(call::reply, call::fail));
    } else {
      read(query, call::reply, call::fail);
    }
  }

  /** What {@code done} throws goes to {@code failed}. */
  public <T> Completion<T> completion(Consumer<T> done, Consumer<EtcdException> failed) {
    return new Completion<>() {
      @Override
      public void succeeded(T result) {
        try {
          done.accept(result);
        } catch (RuntimeException failure) {
          failed(failure);
        }
      }

      @Override
      public void failed(RuntimeException failure) {
        failed.accept(translate(failure));
      }
    };
  }

  private EtcdException translate(RuntimeException failure) {
    return switch (failure) {
      case EtcdException known -> known;
      case UnknownOutcomeException _ -> Refusal.TIMED_OUT.exception();
      // A member with a smaller heap has lowered the library's limit on a command.
      case IllegalArgumentException _ ->
          Code.INVALID_ARGUMENT.because("curia: " + failure.getMessage());

      case UnavailableException _ ->
          (loop.serving() ? Refusal.TOO_MANY_REQUESTS : Refusal.NO_LEADER).exception();
      default -> {
        LOG.error("A call failed with an unexpected error", failure);
        yield Code.INTERNAL.because("curia: " + failure.getMessage());
      }
    };
  }
}
