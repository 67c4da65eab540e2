package dev.curia.redis.client.connection;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.client.push.Sentinel;
import dev.curia.redis.client.push.Subscriptions;
import dev.curia.redis.client.push.Tracking;
import dev.curia.redis.client.report.AclLog;
import dev.curia.redis.client.report.SlowLog;
import dev.curia.redis.client.report.Statistics;
import dev.curia.redis.client.shared.Admission;
import dev.curia.redis.client.shared.Backlog;
import dev.curia.redis.client.shared.ClusterView;
import dev.curia.redis.client.shared.Waiters;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.StateView;
import dev.curia.server.admin.Administration;
import dev.curia.server.port.Scheduler;

/** What all the connections of one replica use. */
public final class Shared {
  public final ClusterView cluster;
  public final Scheduler scheduler;
  public final Administration administration;
  public final Options options;
  public final Subscriptions subscriptions;
  public final Tracking tracking;
  public final Waiters waiters;
  public final Sentinel sentinel;
  public final Admission admission;
  public final Backlog backlog;
  public final SlowLog slowLog = new SlowLog();
  public final AclLog aclLog = new AclLog();

  /** Charged with what connections do by themselves, outside the state machine. */
  public final Budget budget = new Budget();

  public final Encoder scratch = new Encoder();
  public Statistics statistics = new Statistics();
  public long uptimeMillis;
  public long peakBytes;

  public Shared(
      ClusterView cluster, Scheduler scheduler, Administration administration, Options options) {
    this.cluster = cluster;
    this.scheduler = scheduler;
    this.administration = administration;
    this.options = options;
    subscriptions = new Subscriptions(cluster, scheduler);
    tracking = new Tracking(cluster, scheduler);
    waiters = new Waiters(cluster.loop, scheduler);
    sentinel = new Sentinel(cluster, subscriptions, options.masterNames());
    admission = new Admission(cluster, scheduler);
    backlog = new Backlog(scheduler, budget);
  }

  /** The time of day by the cluster's clocks. */
  public long nowMicros() {
    return cluster.loop.peek(StateView::nowMicros);
  }
}
