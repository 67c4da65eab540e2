package dev.curia.redis.client.shared;

import dev.curia.redis.budget.Budget;
import dev.curia.replication.machine.Encoder;

/**
 * What all the connections of one replica use. None of it knows a connection but by an interface.
 */
public final class Shared {
  public final ClusterView cluster;
  public final Scheduler scheduler;
  public final Administration administration;
  public final Passwords passwords;
  public final Subscriptions subscriptions;
  public final Waiters waiters;
  public final Sentinel sentinel;
  public final Admission admission;
  public final Backlog backlog;

  /** Charged with what connections do by themselves, outside the state machine. */
  public final Budget budget = new Budget();

  public final Encoder scratch = new Encoder();
  public Statistics statistics = new Statistics();
  public long uptimeMillis;

  public Shared(
      ClusterView cluster,
      Scheduler scheduler,
      Administration administration,
      Passwords passwords) {
    this.cluster = cluster;
    this.scheduler = scheduler;
    this.administration = administration;
    this.passwords = passwords;
    subscriptions = new Subscriptions(scheduler);
    waiters = new Waiters(cluster.loop, scheduler);
    sentinel = new Sentinel(subscriptions);
    admission = new Admission(cluster, scheduler);
    backlog = new Backlog(scheduler, budget);
  }
}
