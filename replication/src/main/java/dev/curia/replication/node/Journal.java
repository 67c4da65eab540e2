package dev.curia.replication.node;

import dev.curia.replication.caesar.Entry;
import dev.curia.replication.log.Group;
import dev.curia.replication.log.LogBuffer;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.LogReader;
import dev.curia.replication.log.Positions;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Decoder;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Group commit. One sync runs at a time, and takes all that was appended while the last one ran.
 * Groups are cut only between turns, so a step's entries survive all or none.
 */
final class Journal {
  /** What a command costs in memory until it is forgotten, beyond its bytes in the log. */
  private static final int RECORD_BYTES = 1024;

  /** How long entries that nothing waits for may stay unwritten. */
  private static final long LAZY_MICROS = 10_000;

  private final Context context;
  private final Volume volume;
  private final LogFiles files;
  private LogBuffer buffer;

  private List<Runnable> steps = new ArrayList<>();
  private List<Batch> unsynced = new ArrayList<>();
  private final Queue<Batch> resident = new ArrayDeque<>();
  private long residentBytes;

  private boolean syncing;
  private long syncStartMicros;
  private long usualSyncMicros;
  private long syncedSegment;
  private long weight;

  /** Receives what an earlier life logged. */
  interface Replay {
    void entry(long epoch, Entry entry, long position);

    void mark(long epoch, int kind);
  }

  Journal(Context context) throws IOException {
    this.context = context;
    this.volume = context.platform().volume();
    this.files = new LogFiles(volume, salt(), context.limits().segmentBytes());
    this.buffer = new LogBuffer(new LogReader.Tail(-1, 0), context.limits().segmentBytes());
  }

  void replay(long firstSegment, Replay replay) throws IOException {
    syncedSegment = firstSegment;
    LogReader reader = new LogReader(volume, salt(), (in, base) -> replay(in, base, replay));
    buffer = new LogBuffer(reader.read(firstSegment), context.limits().segmentBytes());
  }

  private void replay(Decoder group, long base, Replay replay) {
    syncedSegment = Positions.segment(base);
    weight += group.remaining();
    long end = base + group.skip(0) + group.remaining();
    // A copy, or one batch that never runs would keep its whole segment in memory.
    Decoder in = new Decoder(group.rest());
    while (in.remaining() > 0) {
      long position = end - in.remaining();
      long epoch = in.varint();
      int kind = in.int8();
      if (kind == EntryCodec.CLOSED || kind == EntryCodec.TAKEOVER) {
        replay.mark(epoch, kind);
      } else {
        Entry entry = EntryCodec.decode(kind, in);
        note(entry, end - in.remaining());
        replay.entry(epoch, entry, position);
      }
    }
    keep(unsynced);
    unsynced.clear();
  }

  long append(long epoch, Entry entry) {
    long position = buffer.position();
    EntryCodec.encode(entry, buffer.out().varint(epoch));
    note(entry, buffer.position());
    return position;
  }

  void mark(long epoch, int kind) {
    buffer.out().varint(epoch).int8(kind);
  }

  private void note(Entry entry, long end) {
    if (entry instanceof Entry.Seen seen) {
      Batch batch = (Batch) seen.body().payload();
      batch.loggedAt(end - batch.size());
      unsynced.add(batch);
    } else if (entry instanceof Entry.Learned) {
      weight += RECORD_BYTES;
    }
  }

  /** Runs the step once all that was appended so far is on disk. Steps keep their order. */
  void afterSync(Runnable step) {
    steps.add(step);
  }

  /** Starts a sync if one is wanted and none is running. */
  void flush() {
    if (syncing || (steps.isEmpty() && !hasStaleEntries())) {
      return;
    }
    List<Runnable> waiting = steps;
    List<Batch> batches = unsynced;
    steps = new ArrayList<>();
    unsynced = new ArrayList<>();
    weight += buffer.size();
    Group group = buffer.seal();
    syncing = true;
    syncStartMicros = context.nowMicros();
    context
        .platform()
        .syncWorker()
        .run(
            () -> files.write(group),
            () -> {
              usualSyncMicros += (context.nowMicros() - syncStartMicros - usualSyncMicros) / 4;
              syncing = false;
              syncedSegment = Positions.segment(group.end());
              keep(batches);
              waiting.forEach(Runnable::run);
            });
  }

  private boolean hasStaleEntries() {
    return buffer.size() > 0
        && (buffer.size() >= context.limits().batchBytes()
            || context.nowMicros() - syncStartMicros >= LAZY_MICROS + 2 * usualSyncMicros);
  }

  private void keep(List<Batch> synced) {
    for (Batch batch : synced) {
      batch.synced(volume);
      resident.add(batch);
      residentBytes += batch.size() + RECORD_BYTES;
    }
    while (!resident.isEmpty()
        && (!resident.element().isResident() || residentBytes > context.limits().residentBytes())) {
      Batch oldest = resident.remove();
      oldest.evict();
      residentBytes -= oldest.size() + RECORD_BYTES;
    }
  }

  /** Gives up the segments before this one, once no step can need a batch from them. */
  void releaseBefore(long segment) {
    Platform platform = context.platform();
    List<String> spent = new ArrayList<>();
    Platform.Job delete =
        () -> {
          for (String name : spent) {
            volume.delete(name);
          }
        };
    afterSync(
        () ->
            platform
                .syncWorker()
                .run(
                    () -> spent.addAll(files.releaseBefore(segment)),
                    () -> platform.fileWorker().run(delete, () -> {})));
  }

  /** The first segment that is needed to keep the entry at this position, and all to come. */
  long segmentKeeping(long position) {
    return Math.min(Positions.segment(position), syncedSegment);
  }

  /** A count, which only grows, of what the log costs on disk and in memory. */
  long weight() {
    return weight;
  }

  boolean isBacklogged() {
    return buffer.size() > context.limits().unsyncedBytes();
  }

  /** How long the running sync has taken so far. */
  long stallMicros() {
    return syncing ? context.nowMicros() - syncStartMicros : 0;
  }

  long syncMicros() {
    return Math.max(usualSyncMicros, stallMicros());
  }

  private int salt() {
    return Long.hashCode(context.identity());
  }
}
