package dev.curia.replication.node;

import dev.curia.replication.log.Volume;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * All that a {@link Node} sees of the world. The host gives it real things, and the simulator
 * simulated ones. Every callback runs on the node's loop, and never inside the call that took it.
 *
 * @param clock the time
 * @param random the only source of chance; each life of a replica needs a new seed
 * @param network the way to the peers
 * @param volume the data directory
 * @param syncWorker writes the log
 * @param fileWorker writes and reads checkpoints
 * @param witness what lets one of two replicas go on alone, if there is one
 * @param observer hears what happens
 */
public record Platform(
    Clock clock,
    RandomGenerator random,
    Network network,
    Volume volume,
    Worker syncWorker,
    Worker fileWorker,
    @Nullable Witness witness,
    Observer observer) {

  /** This machine's clocks. */
  public interface Clock {
    /** A positive time that never goes back. */
    long monotonicMicros();

    /** The time since 1970, which may be wrong and may jump. */
    long wallMicros();
  }

  /** Carries frames, and may lose, delay, repeat or reorder them. */
  public interface Network {
    /** Sends a copy of the first bytes of the array, without blocking. */
    void send(String to, byte[] frame, int length);

    /** Names the replicas to stay connected to, each with the addresses at which it may be. */
    void locate(Map<String, List<String>> addresses);
  }

  /** Runs blocking jobs off the loop, one at a time and in order. A job that throws is fatal. */
  public interface Worker {
    /** Runs the job, and then {@code done} on the loop. */
    void run(Job job, Runnable done);
  }

  /** Work on the volume. */
  public interface Job {
    /** Does the work. */
    void run() throws IOException;
  }

  /** One write-once register for each epoch of each cluster. */
  public interface Witness {
    /** The answer when the witness cannot be reached. A value offered may still have won. */
    long SILENT = 0;

    /** Answers with the id of the store if it works now. */
    void check(LongConsumer answer);

    /** Offers a value, and answers with the first one that was offered. */
    void agree(long cluster, long epoch, long value, LongConsumer answer);
  }
}
