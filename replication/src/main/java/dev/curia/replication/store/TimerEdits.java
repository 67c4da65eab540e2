package dev.curia.replication.store;

import dev.curia.replication.machine.Key;

/** Takes one command's changes to the timers, which are kept apart from the values. */
public interface TimerEdits {
  /** For a query, and for a state that has no timers. */
  TimerEdits NONE =
      new TimerEdits() {
        @Override
        public void schedule(Key key, long atMicros, Object command) {
          throw new UnsupportedOperationException("only a command can set a timer");
        }

        @Override
        public boolean cancel(Key key) {
          return false;
        }
      };

  /** See {@link State#schedule}. */
  void schedule(Key key, long atMicros, Object command);

  /** See {@link State#cancel}. */
  boolean cancel(Key key);
}
