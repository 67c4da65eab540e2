package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Observer;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Counts the branches, events and faults that runs reach. */
final class Coverage implements Watcher, Observer {
  private final Map<String, long[]> counts = new HashMap<>();

  SortedMap<String, Long> counts() {
    SortedMap<String, Long> sorted = new TreeMap<>();
    counts.forEach((name, count) -> sorted.put(name, count[0]));
    return sorted;
  }

  @Override
  public Observer observe(Incarnation incarnation) {
    return this;
  }

  @Override
  public void happened(Machine machine, String what) {
    count(what);
  }

  @Override
  public void report(Event event, String text) {
    count(event.name());
  }

  @Override
  public void reached(Branch branch) {
    count(branch.name());
  }

  private void count(String name) {
    counts.computeIfAbsent(name, first -> new long[1])[0]++;
  }
}
