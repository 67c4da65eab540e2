package dev.curia.replication.server;

import dev.curia.replication.machine.StateMachine;

/**
 * A machine whose values have a {@link LiveCodec}, and which therefore counts their memory itself.
 *
 * @param <C> a command
 * @param <V> a stored value
 * @param <R> the result of a command
 */
public interface LiveMachine<C, V, R> extends StateMachine<C, V, R> {
  /** The heap that the data takes. It must depend on the state alone. */
  long dataBytes();

  /** How many of the stored keys are the machine's own, which {@code Status} leaves out. */
  default long hiddenKeys() {
    return 0;
  }
}
