package dev.curia.replication.audit;

import dev.curia.replication.caesar.Quorums;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.model.Epoch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The digests that the members have given for one audit. */
final class AuditTally {
  private final Epoch epoch;
  private final SortedMap<String, Long> sums = new TreeMap<>();
  private final List<Long> votes = new ArrayList<>();

  AuditTally(Epoch epoch) {
    this.epoch = epoch;
  }

  /** A follower is compared too, but only a voter counts towards a majority. */
  void add(String name, long identity, long sum) {
    if (epoch.named(name) != null
        && sums.putIfAbsent(name, sum) == null
        && epoch.indexOf(identity) != Quorums.FOLLOWER) {
      votes.add(sum);
    }
  }

  boolean hasMajority() {
    return votes.stream().anyMatch(this::isMajority);
  }

  private boolean isMajority(long sum) {
    return 2 * Collections.frequency(votes, sum) > epoch.members().size();
  }

  Verification result() {
    return new Verification(
        new TreeMap<>(sums),
        epoch.names().stream().filter(name -> !sums.containsKey(name)).toList(),
        sums.entrySet().stream()
            .filter(each -> hasMajority() && !isMajority(each.getValue()))
            .map(Map.Entry::getKey)
            .toList());
  }
}
