package dev.curia.replication.log;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.MalformedException;
import java.io.IOException;
import java.util.TreeSet;

/**
 * Reads the log back, and changes nothing. It stops at a torn tail, and throws at any other damage.
 */
public final class LogReader {
  private final Volume volume;
  private final int salt;
  private final int sectorBytes;
  private final Sink sink;
  private long lastStart = -1;
  private long end = -1;

  /** Receives each group in order. */
  public interface Sink {
    /** The position of a byte is {@code base} plus its index in the decoder's array. */
    void accept(Decoder entries, long base);
  }

  /** Where the last group starts and ends, or -1, and the first place for another. */
  public record Tail(long start, long end, long next) {
    /** The tail of a log with no groups. */
    public static final Tail EMPTY = new Tail(-1, -1, 0);
  }

  /** A reader of the log with this salt. */
  public LogReader(Volume volume, int salt, int sectorBytes, Sink sink) {
    this.sectorBytes = sectorBytes;
    this.volume = volume;
    this.salt = salt;
    this.sink = sink;
  }

  /** Reads every segment from this one on. */
  public Tail read(long firstSegment) throws IOException {
    TreeSet<Long> segments = new TreeSet<>();
    volume.list().forEach(name -> segments.add(Positions.segmentNamed(name)));
    segments.add(-1L);
    long last = Math.max(firstSegment, segments.last());
    long next = 0;
    for (long segment = firstSegment; segment <= last; segment++) {
      if (!segments.contains(segment)) {
        throw damage(Positions.start(segment), "the file is missing");
      }
      next = readSegment(segment, segment == last);
    }
    long synced = SyncedEnd.read(volume);
    if (end < synced) {
      long lost = Positions.segment(synced) > last ? Positions.start(last + 1) : next;
      throw damage(
          lost,
          Positions.segment(lost) > last
              ? "the file is missing"
              : "the log ends here, but more of it was synced");
    }
    return new Tail(lastStart, end, next);
  }

  private long readSegment(long segment, boolean last) throws IOException {
    byte[] bytes;
    try (Volume.File file = volume.open(Positions.fileName(segment))) {

      bytes = new byte[Math.toIntExact(file.size())];
      file.read(0, bytes, 0, bytes.length);
    }
    long base = Positions.start(segment);
    int offset = 0;
    while (readGroup(bytes, offset, base) || readGroupInNextSector(bytes, offset, base)) {
      offset = (int) Positions.offset(end);
    }
    if (last ? hasHeaderAfter(bytes, offset, base) : offset == 0) {
      throw damage(base + offset, "a group fails its checksum, and later ones were written");
    }
    return base + offset;
  }

  private boolean readGroupInNextSector(byte[] bytes, int offset, long base) throws IOException {
    return offset % sectorBytes != 0
        && readGroup(bytes, (int) Group.roundedUp(offset, sectorBytes), base);
  }

  private boolean readGroup(byte[] bytes, int offset, long base) throws IOException {
    if (!Group.Header.isAt(bytes, offset, base + offset, salt)) {
      return false;
    }
    Group.Header header = Group.Header.read(bytes, offset);
    if (header.version() > Group.NEWEST_VERSION) {
      throw new IOException(
          path(base) + " has format " + header.version() + ", which needs a later release");
    }
    if (end >= 0 && header.previousEnd() != end) {
      throw damage(end, "a group fails its checksum, and later ones were written");
    }
    int start = offset + Group.HEADER_BYTES;
    if (header.length() > bytes.length - start
        || Checksums.of(bytes, start, header.length()) != header.checksum()) {
      return false;
    }
    try {
      sink.accept(new Decoder(bytes, start, header.length()), base);
    } catch (MalformedException e) {
      throw damage(base + offset, String.valueOf(e.getMessage()));
    }
    lastStart = base + offset;
    end = base + Group.aligned((long) start + header.length());
    return true;
  }

  /** The torn group itself may start at the next sector, and is no later one. */
  private boolean hasHeaderAfter(byte[] bytes, int offset, long base) {
    for (int at = offset + Group.ALIGNMENT; at < bytes.length; at += Group.ALIGNMENT) {
      if (Group.Header.isAt(bytes, at, base + at, salt)
          && Group.Header.read(bytes, at).previousEnd() != end) {
        return true;
      }
    }
    return false;
  }

  private DamageException damage(long position, String what) {
    return new DamageException(path(position), Positions.offset(position), what);
  }

  private String path(long position) {
    return volume.path(Positions.fileName(Positions.segment(position)));
  }
}
