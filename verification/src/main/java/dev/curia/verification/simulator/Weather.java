package dev.curia.verification.simulator;

import dev.curia.replication.wire.PeerMessage;
import org.jspecify.annotations.Nullable;

/** Decides how long everything takes, and what the network loses. */
interface Weather {
  /** The delay of a frame that never arrives. */
  long LOST = -1;

  /** Whether the message leaves its frame, to get a delay of its own. */
  default boolean singlesOut(PeerMessage message) {
    return false;
  }

  /** The delay of a message that was singled out, or with none, of the rest of a frame. */
  long delayMicros(Machine from, Machine to, @Nullable PeerMessage message);

  /** Whether a frame is sent once more. */
  default boolean repeats() {
    return false;
  }

  /** How long a job takes: on the log, or on another file. */
  long diskMicros(Machine machine, boolean ofLog);

  /** How long a loop goes on taking input before it ends its turn. */
  default long turnMicros() {
    return 0;
  }

  /** How long a batch takes to run. */
  default long batchMicros() {
    return 0;
  }

  /** How late timers fire. */
  default long timerLagMicros() {
    return 0;
  }
}
