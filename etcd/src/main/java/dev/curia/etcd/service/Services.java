package dev.curia.etcd.service;

import com.google.protobuf.Message;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.api.Service;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.backend.Logins;
import dev.curia.etcd.watch.Dispatcher;
import dev.curia.etcd.watch.WatchStream;
import dev.curia.server.admin.Administration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * All the services of one replica, and the work that it does by itself. Use it on the replica's
 * thread.
 */
public final class Services implements Service {
  private static final long TICK_MILLIS = 100;
  private static final int TICKS_PER_NOTIFICATION = 50;

  /** As long as etcd waits, and longer than one of a pair takes to go on alone. */
  private static final long PATIENCE_MILLIS = 3_000;

  private final Backend backend;
  private final Logins logins;
  private final Routes routes;
  private final Dispatcher dispatcher;
  private final Uptime uptime;
  private final LeaseExpiry expiry;
  private final Compactor compactor;
  private final ClusterService cluster;
  private long ticks;
  private boolean isStopping;

  /**
   * How a replica serves.
   *
   * @param port that for clients
   * @param passwords root's
   * @param hashing runs slow work off the replica's thread
   * @param random must be unpredictable
   */
  public record Options(
      int port,
      boolean hasTls,
      List<String> passwords,
      Retention retention,
      Executor hashing,
      RandomGenerator random) {}

  public Services(Backend backend, Administration administration, Options options) {
    this.backend = backend;
    logins = new Logins(backend, options.passwords(), options.hashing(), options.random());
    routes = new Routes(logins);
    dispatcher = new Dispatcher(backend);
    uptime = new Uptime(backend);
    expiry = new LeaseExpiry(backend, uptime);
    compactor = new Compactor(backend, options.retention());
    cluster = new ClusterService(backend, options);

    LeaseService leases = new LeaseService(backend, logins, options.random());
    leases.addTo(routes);
    cluster.addTo(routes);
    new KvService(backend, compactor).addTo(routes);
    new LockService(backend, logins, leases, dispatcher).addTo(routes);
    new AuthService(backend, logins).addTo(routes);
    new AdminService(backend, logins, administration).addTo(routes);
    routes.lasting(Methods.WATCH, call -> new WatchStream(backend, logins, dispatcher, call));
    backend.machine().observe(dispatcher);
    backend.scheduler().soon(this::tick);
  }

  @Override
  public <Q extends Message> Handler<Q> open(Method<Q, ?> method, Call call) {
    Refusal.STOPPED.when(isStopping && method.shape() != Method.Shape.UNARY);
    Refusal.NO_LEADER.when(
        call.needsQuorum() && uptime.downMillis() > PATIENCE_MILLIS && !backend.loop().serving());
    cluster.identify();
    return routes.handlerOf(method, call);
  }

  private void tick() {
    if (isStopping) {
      return;
    }
    backend.scheduler().after(TICK_MILLIS, this::tick);
    uptime.look();
    if (uptime.downMillis() > PATIENCE_MILLIS) {
      end(Call::needsQuorum, Refusal.NO_LEADER);
    }
    cluster.tick();
    expiry.tick();
    compactor.tick();
    if (++ticks % TICKS_PER_NOTIFICATION == 0) {
      dispatcher.notifyProgress();
    }
  }

  /**
   * Ends the calls that would never end by themselves, so that their clients move to another
   * replica.
   */
  public void stop() {
    isStopping = true;
    cluster.stop();
    end(_ -> true, Refusal.STOPPED);
  }

  private void end(Predicate<Call> which, Refusal why) {
    routes.lasting.stream().filter(which).toList().forEach(call -> call.fail(why.exception()));
  }

  public void replacePasswords(List<String> accepted) {
    logins.replacePasswords(accepted);
  }
}
