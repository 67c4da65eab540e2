package dev.curia.replication.journal;

import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.log.Group;
import dev.curia.replication.log.LogBuffer;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.LogReader;
import dev.curia.replication.log.Positions;
import dev.curia.replication.log.TailRewrite;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.model.Batch;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.LogMark;
import dev.curia.replication.platform.Context;
import dev.curia.replication.platform.Platform;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Group commit. One sync runs at a time, and takes all that was appended while the last one ran.
 * Groups are cut only between turns, so a step's entries survive all or none.
 */
public final class Journal {
  /** What a command costs in memory until it is forgotten, beyond its bytes in the log. */
  private static final int RECORD_BYTES = 1024;

  /** A disk that was slower than this is not assumed to stay so while it is idle. */
  private static final long SLOW_SYNC_MICROS = 10_000;

  /** How long entries that nothing waits for may stay unwritten. */
  private static final long LAZY_MICROS = 10_000;

  private final Context context;
  private final Volume volume;
  private final LogFiles files;
  private final PeerMarks marks = new PeerMarks();
  private final LogReads reads;
  private final SyncSharing sharing = new SyncSharing();

  private LogBuffer buffer;

  private List<Runnable> steps = new ArrayList<>();
  private List<Batch> unsynced = new ArrayList<>();
  private final Queue<Batch> resident = new ArrayDeque<>();
  private long residentBytes;

  private boolean syncing;
  private long syncStartMicros;
  private long usualSyncMicros;
  private long syncEndMicros;
  private long startEnd = -1;
  private long syncedEnd = -1;
  private long syncedSegment;
  private long weight;

  /** Receives what an earlier incarnation logged. */
  public interface Replay {
    void entry(long epoch, Entry entry, long position);

    void mark(long epoch, int kind);
  }

  public Journal(Context context) throws IOException {
    this.context = context;
    this.volume = context.platform().volume();
    this.reads = new LogReads(context);
    this.files = new LogFiles(volume, salt(), context.limits().segmentBytes());
    this.buffer = bufferAfter(LogReader.Tail.EMPTY, 1);
  }

  /** Reads the log, and makes all that it has read durable. */
  public void open(long firstSegment, Replay replay) throws IOException {
    TailRewrite.finish(volume);
    LogReader.Tail tail = read(firstSegment, replay);
    TailRewrite.secure(volume, tail, context.limits().sectorBytes());
    buffer = bufferAfter(tail, buffer.version());
    startEnd = tail.end();
    syncedEnd = tail.end();
  }

  /** Reads the log, and changes nothing. */
  public LogReader.Tail read(long firstSegment, Replay replay) throws IOException {
    syncedSegment = firstSegment;
    int sectorBytes = context.limits().sectorBytes();
    return new LogReader(volume, salt(), sectorBytes, (in, base) -> replay(in, base, replay))
        .read(firstSegment);
  }

  private LogBuffer bufferAfter(LogReader.Tail tail, int version) {
    Limits limits = context.limits();
    return new LogBuffer(tail, version, limits.segmentBytes(), limits.sectorBytes());
  }

  public void enter(Epoch epoch) {
    buffer.raiseVersion(epoch.version().curia());
    marks.trim(epoch);
  }

  /** How far this replica's log is synced. */
  public LogMark ownMark() {
    return new LogMark(context.identity(), context.incarnation(), startEnd, syncedEnd);
  }

  public LogReads reads() {
    return reads;
  }

  public PeerMarks peerMarks() {
    return marks;
  }

  private void replay(Decoder group, long base, Replay replay) {
    syncedSegment = Positions.segment(base);
    weight += weightOf(group.remaining());
    long end = base + group.skip(0) + group.remaining();
    // A copy, or one batch that never runs would keep its whole segment in memory.
    Decoder in = new Decoder(group.rest());
    while (in.remaining() > 0) {
      long position = end - in.remaining();
      long epoch = in.varint();
      int kind = in.int8();
      if (kind == EntryCodec.CLOSED || kind == EntryCodec.TAKEOVER) {
        replay.mark(epoch, kind);
      } else if (kind == EntryCodec.MARKS) {
        marks.load(in);
      } else {
        Entry entry = EntryCodec.decode(kind, in);
        note(entry, end - in.remaining());
        replay.entry(epoch, entry, position);
      }
    }
    keep(unsynced);
    unsynced.clear();
  }

  public long append(long epoch, Entry entry) {
    long position = buffer.position();
    Encoder out = buffer.out().varint(epoch);
    if (entry instanceof Entry.Seen seen
        && seen.body().payload().size() > context.limits().chunkBytes()) {
      buffer.attach(EntryCodec.encodeAllButBatch(seen, out));
    } else {
      EntryCodec.encode(entry, out);
    }
    note(entry, buffer.position());
    if (entry instanceof Entry.Voted vote) {
      sharing.voted(Ids.proposer(vote.id()));
    }
    return position;
  }

  public void mark(long epoch, int kind) {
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
  public void afterSync(Runnable step) {
    steps.add(step);
  }

  /** Starts a sync if one is wanted and none is running. */
  public void flush() {
    if (syncing
        || (steps.isEmpty() && !hasStaleEntries())
        || sharing.waits(context.nowMicros(), Math.min(usualSyncMicros, SLOW_SYNC_MICROS))) {
      return;
    }
    sharing.started(context.nowMicros());
    List<Runnable> waiting = steps;
    List<Batch> batches = unsynced;
    steps = new ArrayList<>();
    unsynced = new ArrayList<>();
    if (buffer.version() > 1) {
      marks.encode(buffer.out().varint(0).int8(EntryCodec.MARKS));
    }
    weight += weightOf(buffer.size());
    Group group = buffer.seal();
    syncing = true;
    syncStartMicros = context.nowMicros();
    context
        .platform()
        .syncWorker()
        .run(
            () -> files.write(group),
            () -> {
              measureSync();
              syncedEnd = group.end();
              syncing = false;
              syncedSegment = Positions.segment(group.end());
              keep(batches);
              waiting.forEach(Runnable::run);
            });
  }

  /** When {@link #flush} is next due, if nothing else happens. */
  public long nextWakeMicros() {
    return sharing.nextWakeMicros();
  }

  private long weightOf(int groupBytes) {
    return buffer.version() > 1 ? Math.max(groupBytes, context.limits().sectorBytes()) : groupBytes;
  }

  /** A stall that has ended must not go on stretching every timer. */
  private void measureSync() {
    syncEndMicros = context.nowMicros();
    long micros = syncEndMicros - syncStartMicros;
    usualSyncMicros += (micros - usualSyncMicros) / 4;
    usualSyncMicros = Math.min(usualSyncMicros, Math.max(SLOW_SYNC_MICROS, 2 * micros));
  }

  private boolean hasStaleEntries() {
    return buffer.size() > 0
        && (buffer.size() >= context.limits().batchBytes()
            || context.nowMicros() - syncStartMicros >= LAZY_MICROS + 2 * syncMicros());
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
  public void releaseBefore(long segment) {
    Platform platform = context.platform();
    List<String> spent = new ArrayList<>();
    Platform.Job delete =
        () -> {
          for (String name : spent) {
            volume.delete(name);
          }
        };
    Runnable release =
        () ->
            platform
                .syncWorker()
                .run(
                    () -> spent.addAll(files.releaseBefore(segment)),
                    () -> platform.fileWorker().run(delete, () -> {}));
    afterSync(() -> reads.afterAll(release));
  }

  /** The first segment that is needed to keep the entry at this position, and all to come. */
  public long segmentKeeping(long position) {
    return Math.min(Positions.segment(position), syncedSegment);
  }

  /** A count, which only grows, of what the log costs on disk and in memory. */
  public long weight() {
    return weight;
  }

  public boolean isBacklogged() {
    return buffer.size() > context.limits().unsyncedBytes();
  }

  /** How long the running sync has taken so far. */
  public long stallMicros() {
    return syncing ? context.nowMicros() - syncStartMicros : 0;
  }

  public long syncMicros() {
    long idleMicros = (syncing ? syncStartMicros : context.nowMicros()) - syncEndMicros;
    long usual =
        Math.max(Math.min(usualSyncMicros, SLOW_SYNC_MICROS), usualSyncMicros - 8 * idleMicros);
    return Math.max(usual, stallMicros());
  }

  /** Syncs all so far, and notes that durably, so that any later loss of it is seen as damage. */
  public void markEnd(Runnable done) {
    afterSync(() -> context.platform().syncWorker().run(files::markEnd, done));
  }

  /** Closes the files. Only the sync worker may call it. */
  public void close() throws IOException {
    files.close();
  }

  private int salt() {
    return Long.hashCode(context.identity());
  }
}
