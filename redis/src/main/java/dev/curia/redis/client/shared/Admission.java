package dev.curia.redis.client.shared;

import dev.curia.redis.budget.Cost;
import dev.curia.redis.machine.Terms;
import dev.curia.server.port.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets units go to the cluster no faster than it can run them, so that a small request never queues
 * behind seconds of other clients' work.
 *
 * <p>Small and large units each have a pool of work that may be in flight. Heavy ones go one at a
 * time, and every replica rests after each for about as long as it took.
 */
public final class Admission {
  public static final int MAX_HEAVY_WAITING = 256;

  /** Far apart, it takes more in flight to keep the replicas busy. */
  private static final long FAR_POOL_WORK = 100 * Cost.MILLISECOND;

  private static final long POOL_WORK = 12 * Cost.MILLISECOND;
  private static final long SMALL_WORK = 200 * Cost.MICROSECOND;
  private static final int SMALL_BYTES = 2048;
  private static final long MAX_BYTES = 16 << 20;

  /** Given on top of what is asked for while few are in flight, which saves many a second try. */
  private static final long SPARE_WORK = 8 * Cost.MILLISECOND;

  private final ClusterView cluster;
  private final Scheduler scheduler;
  private final Lane small = new Lane();
  private final Lane large = new Lane();
  private final Lane heavy = new Lane();
  private long spareWork = SPARE_WORK;
  private Scheduler.@Nullable Timer rest;
  private long heavySinceMillis;
  private long lastHeavyMillis;

  /** Whose unit it is. */
  public interface Sender {
    /** The unit has got its place. */
    void send();

    /** It gets none. */
    void refused(String why);

    boolean isClosed();
  }

  /** A unit that waits for its place, and then holds it. */
  public static final class Ticket {
    final Sender sender;
    public final Allowance.Plan plan;
    public long spareWork;

    public Ticket(Sender sender, Allowance.Plan plan) {
      this.sender = sender;
      this.plan = plan;
    }

    int bytes() {
      return plan.to() - plan.from();
    }
  }

  private static final class Lane {
    final Deque<Ticket> waiting = new ArrayDeque<>();
    long work;
    long bytes;
  }

  public Admission(ClusterView cluster, Scheduler scheduler) {
    this.cluster = cluster;
    this.scheduler = scheduler;
  }

  private Lane laneOf(Ticket ticket) {
    if (ticket.plan.has(Terms.HEAVY)) {
      return heavy;
    }
    return ticket.plan.work() <= SMALL_WORK && ticket.bytes() <= SMALL_BYTES ? small : large;
  }

  /** Has the sender send its unit, now or later. One that has lost a turn goes first. */
  public void enter(Ticket ticket, boolean hasLostTurn) {
    Lane lane = laneOf(ticket);
    if (lane == heavy && !hasLostTurn && heavy.waiting.size() >= MAX_HEAVY_WAITING) {
      scheduler.soon(() -> ticket.sender.refused("too many costly requests are waiting"));
      return;
    } else if (hasLostTurn) {
      lane.waiting.addFirst(ticket);
      restFor(lastHeavyMillis * 3 / 4);
    } else {
      lane.waiting.add(ticket);
    }
    admit(lane);
  }

  /** The unit has run or failed. Call {@link #proceed} once its sender has had its say. */
  public void leave(Ticket ticket) {
    Lane lane = laneOf(ticket);
    lane.work -= ticket.plan.work();
    lane.bytes -= ticket.bytes();
    spareWork += ticket.spareWork;
  }

  public void proceed() {
    admit(small);
    admit(large);
    admit(heavy);
  }

  private void admit(Lane lane) {
    while (!lane.waiting.isEmpty() && hasRoom(lane, lane.waiting.element())) {
      Ticket ticket = lane.waiting.remove();
      if (!ticket.sender.isClosed()) {
        lane.work += ticket.plan.work();
        lane.bytes += ticket.bytes();
        ticket.spareWork = lane == heavy ? 0 : spareWork / 16;
        spareWork -= ticket.spareWork;
        ticket.sender.send();
      }
    }
  }

  private boolean hasRoom(Lane lane, Ticket next) {
    long pool = cluster.isWan ? FAR_POOL_WORK : POOL_WORK;
    if (lane == small) {
      return small.work + next.plan.work() <= Math.max(pool, FAR_POOL_WORK / 2);
    }
    long bytes = large.bytes + heavy.bytes;
    boolean fits =
        bytes == 0
            || next.bytes() <= SMALL_BYTES
            || bytes + next.bytes() <= Math.min(MAX_BYTES, cluster.memory.heapBytes() / 32);
    if (lane == heavy) {
      return heavy.work == 0 && rest == null && (fits || large.bytes <= next.bytes());
    }
    return fits && large.work + next.plan.work() <= pool;
  }

  /** A connection has closed, so its unit must not keep its memory while it waits. */
  public void withdraw(Ticket ticket) {
    laneOf(ticket).waiting.remove(ticket);
  }

  public void heavyBegins() {
    heavySinceMillis = scheduler.nowMillis();
  }

  /**
   * A heavy unit of any replica has run. Its own replica rests longest, so that the others get
   * turns.
   */
  public void heavyRan(long work) {
    if (work > Cost.MILLISECOND) {
      lastHeavyMillis = Math.max(work / Cost.MILLISECOND, scheduler.nowMillis() - heavySinceMillis);
      restFor(heavy.work > 0 ? lastHeavyMillis * 5 / 4 : lastHeavyMillis);
    }
  }

  private void restFor(long millis) {
    if (rest != null) {
      rest.cancel();
    }
    rest =
        scheduler.after(
            millis,
            () -> {
              rest = null;
              admit(heavy);
            });
  }

  /** There is no quorum, so those that wait would only fail in their turn. */
  public void refuseAll(String why) {
    List<Ticket> all = new ArrayList<>();
    for (Lane lane : List.of(small, large, heavy)) {
      all.addAll(lane.waiting);
      lane.waiting.clear();
    }
    all.forEach(ticket -> ticket.sender.refused(why));
  }
}
