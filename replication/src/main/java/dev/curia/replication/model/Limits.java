package dev.curia.replication.model;

import dev.curia.replication.server.Room;

/**
 * The sizes and times that bound a node. A simulation shrinks them to reach their edges in a short
 * run.
 *
 * @param batchBytes a batch is sealed once it is this large
 * @param batchSlots a batch that touches more slots says ALL; on long links, 16 times more
 * @param queuedBytes past this many bytes of unanswered requests, new ones are refused
 * @param unsyncedBytes past this many bytes waiting for the disk, peers' batches are dropped, to be
 *     fetched later
 * @param residentBytes past this many bytes of batches waiting to run, the oldest are left on disk.
 *     As many may wait for a listener
 * @param reservation how many seqs are reserved at a time, and so must be recovered after a restart
 * @param segmentBytes a file of the log is ended once it is this large
 * @param checkpointBytes the least log between two checkpoints; it is also at least half the state
 * @param chunkBytes how much of a checkpoint is encoded, written or sent at a time
 * @param voteDelayMicros on long links, the longest that a vote is put off to avoid a reject
 * @param sectorBytes what a power cut may garble around a write; a power of two
 * @param listenMicros how long a blank replica listens for a cluster before it founds one
 * @param rollCallMicros how long a restarted replica waits for peers that do not answer
 * @param auditMicros the least time between two comparisons of the replicas' states
 */
public record Limits(
    int batchBytes,
    int batchSlots,
    long queuedBytes,
    int unsyncedBytes,
    long residentBytes,
    int reservation,
    int segmentBytes,
    long checkpointBytes,
    int chunkBytes,
    long voteDelayMicros,
    int sectorBytes,
    long listenMicros,
    long rollCallMicros,
    long auditMicros) {

  /** The largest encoded command. A larger one is refused. */
  public static final int MAX_COMMAND_BYTES = 64 << 20;

  /** The largest frame. A larger one costs its connection. */
  public static final int MAX_FRAME_BYTES = MAX_COMMAND_BYTES + (8 << 20);

  /** What a real replica with an ample heap uses. */
  public static final Limits DEFAULT = forHeap(Room.NO_LIMIT);

  /** What a real replica uses. Each queue takes at most a fixed part of its heap. */
  public static Limits forHeap(long heapBytes) {
    return new Limits(
        1 << 20,
        64,
        Math.min(512 << 20, heapBytes / 8),
        (int) Math.min(128 << 20, heapBytes / 16),
        Math.min(64 << 20, heapBytes / 14),
        1024,
        (int) Math.min(16 << 20, Long.highestOneBit(heapBytes / 24)),
        Math.min(96 << 20, heapBytes / 5),
        // With the entry that ends it, a chunk is still no large array to the collector.
        128 << 10,
        1_000_000,
        4096,
        250_000,
        600_000,
        30_000_000);
  }

  /** These limits, with a log so short that a test meets checkpoints and snapshots. */
  public Limits withShortLog() {
    return new Limits(
        batchBytes,
        batchSlots,
        queuedBytes,
        unsyncedBytes,
        residentBytes,
        // A restart recovers each reserved seq, and a thousand would fill such a log.
        16,
        64 << 10,
        512 << 10,
        chunkBytes,
        voteDelayMicros,
        sectorBytes,
        listenMicros,
        rollCallMicros,
        auditMicros);
  }
}
