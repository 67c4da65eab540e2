package dev.curia.replication.platform;

import dev.curia.replication.log.Volume;
import java.io.IOException;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * All that a {@code Node} sees of the world. The host gives it real things, and the simulator
 * simulated ones. Every callback runs on the node's loop, and never inside the call that took it.
 *
 * @param clock the time
 * @param random the only source of chance; each incarnation of a replica needs a new seed
 * @param network the way to the peers
 * @param volume the data directory
 * @param syncWorker writes the log
 * @param fileWorker writes and reads checkpoints
 * @param witness what lets one of two replicas go on alone, if there is one
 * @param trail outlasts the process
 * @param observer hears what happens
 * @param listener hears of changes to the values, if anyone wants to
 */
public record Platform(
    Clock clock,
    RandomGenerator random,
    Network network,
    Volume volume,
    Worker syncWorker,
    Worker fileWorker,
    @Nullable Witness witness,
    Trail trail,
    Observer observer,
    @Nullable Consumer<Notice> listener) {

  /** This machine's clocks. */
  public interface Clock {
    /** A positive time that never goes back. */
    long monotonicMicros();

    /** The time since 1970, which may be wrong and may jump. */
    long wallMicros();
  }

  /** Carries frames, and may lose, delay, repeat or reorder them. */
  public interface Network {
    /**
     * Sends a copy of the first bytes of the array, without blocking. An urgent frame is short, and
     * passes all that waits for a slow link, even a long frame that has begun to leave.
     */
    void send(String to, byte[] frame, int length, boolean urgent);

    /** How long the oldest frame for the peer has waited to leave whole, or 0 if none waits. */
    long queuedMicros(String to);

    /**
     * The newest version of the wire format that both ends of the link speak, or 0 with no link.
     */
    int version(String peer);

    /** Refuses, from now on, every peer that does not speak this version. */
    void require(int version);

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

  /** A few numbers that outlast the death of the process, though not a power cut. */
  public interface Trail {
    /** Its file in the directory. */
    String FILE = "running";

    /** How many numbers it holds. */
    int SLOTS = 16;

    /** A trail in this buffer. */
    static Trail in(LongBuffer slots) {
      return new Trail() {
        @Override
        public long get(int slot) {
          return slots.get(slot);
        }

        @Override
        public void set(int slot, long value) {
          slots.put(slot, value);
        }
      };
    }

    /** The number in a slot, which is 0 at first. */
    long get(int slot);

    /** Takes no longer than a write to memory. */
    void set(int slot, long value);
  }

  /** A store of write-once registers: one for each epoch of each name. */
  public interface Witness {
    /** The answer when the witness cannot be reached. A value offered may still have won. */
    long SILENT = 0;

    /** The answer when the name has a later epoch, so that this one's value is forgotten. */
    long OVERTAKEN = Long.MIN_VALUE;

    /** Answers with the id of the store, which is positive, if it can be read and written now. */
    void probe(LongConsumer answer);

    /**
     * Offers a value, and answers with the first one that was offered. It is silent if the store
     * now has another id, since a new store knows nothing of the old one's values.
     */
    void agree(long store, long name, long epoch, long value, LongConsumer answer);
  }
}
