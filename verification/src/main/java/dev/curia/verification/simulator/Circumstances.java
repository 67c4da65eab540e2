package dev.curia.verification.simulator;

import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.server.Controls;
import dev.curia.replication.server.Room;
import dev.curia.replication.store.Access;
import dev.curia.replication.store.Moment;
import dev.curia.replication.store.Store;

/** All that the library gave a command or a read besides the values, to give it to another run. */
record Circumstances(Moment moment, long nonce, Room room) {
  static Circumstances of(StateView<?> view) {
    return new Circumstances(
        new Moment(view.nowMicros(), view.latestMicros(), view.version()),
        view instanceof State<?> state ? state.nonce() : 0,
        Controls.of(view).room());
  }

  long nowMicros() {
    return moment.nowMicros();
  }

  /** These values at this moment, with every key allowed. */
  <V> State<V> over(Store<V> values) {
    return new Access<>(values, Keys.all(), moment, nonce, true, () -> room);
  }
}
