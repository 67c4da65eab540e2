package dev.curia.etcd.machine;

import dev.curia.etcd.api.Code;
import dev.curia.etcd.auth.Users;
import dev.curia.etcd.proto.Fact;
import dev.curia.etcd.store.Block;
import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.Entry;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Leases;
import dev.curia.etcd.store.Ledger;
import dev.curia.etcd.store.Meter;
import dev.curia.replication.machine.StateView;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One replica's indexes over the stored entries. They are replaced together when its state is. */
public record Data(Ledger ledger, History history, Leases leases, Users users) {
  static Data empty(Consumer<Change> listener) {
    Ledger ledger = new Ledger();
    Leases leases = new Leases(ledger);
    return new Data(ledger, new History(ledger, leases, listener), leases, new Users());
  }

  /** Fills empty indexes. */
  void load(StateView<Entry> state) {
    List<Change> changes = new ArrayList<>();
    List<Fact.Marks> marks = new ArrayList<>();
    long cursor = 0;
    do {
      cursor =
          state.scan(
              cursor,
              4096,
              (_, entry) -> {
                ledger.count(entry, 1);
                switch (entry) {
                  case Block block -> changes.addAll(block.changes());
                  case Entry.Other(Fact fact) when fact.hasMarks() -> marks.add(fact.getMarks());
                  case Entry.Other(Fact fact) when fact.hasLease() -> leases.index(fact.getLease());
                  case Entry.Other(Fact fact) -> users.index(fact);
                }
              });
    } while (cursor != 0);
    history.load(marks.isEmpty() ? null : marks.getFirst(), changes, Meter.unlimited(state));
  }

  /** Half an import would look like a cluster that has lost keys. */
  public void requireWhole() {
    if (history.isImporting()) {
      throw Code.UNAVAILABLE.because(
          "curia: an import has not finished; if it has stopped, run it again");
    }
  }
}
