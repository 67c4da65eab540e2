package dev.curia.etcd.service;

import com.google.protobuf.Message;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Logins;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Which code serves which method. */
final class Routes {
  private final Map<Method<?, ?>, Function<Call, Handler<?>>> table = new HashMap<>();
  private final Logins logins;

  /** The calls that may last for ever, which the server has to end when it cannot serve them. */
  final Set<Call> lasting = new LinkedHashSet<>();

  /** Serves one request of a known caller. */
  interface Action<Q> {
    void run(Q request, Caller caller, Call call);
  }

  Routes(Logins logins) {
    this.logins = logins;
  }

  <Q extends Message> void unary(Method<Q, ?> method, Action<Q> action) {
    open(
        method,
        (request, call) -> logins.identify(call, caller -> action.run(request, caller, call)));
  }

  /** For a method that needs no login. */
  <Q extends Message> void open(Method<Q, ?> method, BiConsumer<Q, Call> action) {
    table.put(method, call -> (Handler<Q>) request -> action.accept(request, call));
  }

  <Q extends Message> void lasting(Method<Q, ?> method, Function<Call, Handler<Q>> handlers) {
    table.put(
        method,
        call -> {
          lasting.add(call);
          return new Lasting<>(call, handlers.apply(call), lasting);
        });
  }

  private record Lasting<Q>(Call call, Handler<Q> handler, Set<Call> all) implements Handler<Q> {
    @Override
    public void request(Q request) {
      handler.request(request);
    }

    @Override
    public void inputEnded() {
      handler.inputEnded();
    }

    @Override
    public void drained() {
      handler.drained();
    }

    @Override
    public void closed(boolean cancelled) {
      all.remove(call);
      handler.closed(cancelled);
    }
  }

  @SuppressWarnings("unchecked") // It was filed under that method.
  <Q extends Message> Handler<Q> handlerOf(Method<Q, ?> method, Call call) {
    return (Handler<Q>) Objects.requireNonNull(table.get(method), method.path()).apply(call);
  }
}
