package dev.curia.verification.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Strikes a proxied cluster with several faults at once, and then ends them. */
public final class Nemesis {
  private static final int LONGEST_GAP_MILLIS = 600;

  /** What can befall a replica. */
  public enum Fault {
    /** kill -9. */
    KILL,
    /** SIGSTOP. */
    FREEZE,
    /** All its links go silent, while its clients still reach it. */
    ISOLATE,
    /** Its link to one peer goes silent. */
    CUT,
    /** Its links take 30 ms each way. */
    DELAY,
    /** Every connection between replicas breaks. */
    RESET,
    /** kill -9, and its data directory is deleted. */
    WIPE
  }

  private final ProcessCluster cluster;
  private final List<Fault> faults;
  private final List<Server> mortals;
  private final Random random;
  private final List<Fault> deck = new ArrayList<>();
  private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);

  /** Deals every one of these faults before it repeats any, and kills only the mortals. */
  public Nemesis(ProcessCluster cluster, List<Fault> faults, List<Server> mortals, long seed) {
    this.cluster = cluster;
    this.faults = faults;
    this.mortals = mortals;
    this.random = new Random(seed);
  }

  /** Brings this many faults, one upon another, then ends them and waits until all serve. */
  public void strike(int overlapping) {
    boolean wiped = false;
    for (int i = 0; i < overlapping; i++) {
      Fault fault = draw();
      // Two lost disks of three would be a lost majority.
      inflict(wiped && fault == Fault.WIPE ? Fault.KILL : fault);
      wiped |= fault == Fault.WIPE;
      LockSupport.parkNanos(Duration.ofMillis(random.nextInt(LONGEST_GAP_MILLIS)).toNanos());
    }
    cluster.heal();
    for (Server server : cluster.servers()) {
      delayLinks(server, Duration.ZERO);
      server.thaw();
    }
    cluster.start();
  }

  /** How often each fault has struck. */
  public Map<Fault, Integer> counts() {
    return counts;
  }

  private Fault draw() {
    if (deck.isEmpty()) {
      deck.addAll(faults);
      Collections.shuffle(deck, random);
    }
    return deck.remove(0);
  }

  private void inflict(Fault fault) {
    counts.merge(fault, 1, Integer::sum);
    Server server = any(cluster.servers());
    switch (fault) {
      case KILL -> any(mortals).kill();
      case WIPE -> any(mortals).wipe();
      case FREEZE -> server.freeze();
      case ISOLATE -> cluster.isolate(server);
      case CUT -> cluster.cut(server, any(cluster.othersThan(server)));
      case DELAY -> delayLinks(server, Duration.ofMillis(30));
      case RESET -> cluster.resetLinks();
    }
  }

  private void delayLinks(Server server, Duration oneWay) {
    cluster.othersThan(server).forEach(other -> cluster.delay(server, other, oneWay));
  }

  private Server any(List<Server> servers) {
    return servers.get(random.nextInt(servers.size()));
  }
}
