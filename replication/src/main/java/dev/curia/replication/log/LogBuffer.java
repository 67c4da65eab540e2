package dev.curia.replication.log;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;

/**
 * Collects entries on the loop while the group before them is being written. It fixes each entry's
 * position, so the loop knows it before the write.
 */
public final class LogBuffer {
  /** A larger buffer is not kept for reuse, here or on the way to the log. */
  public static final int KEPT_BUFFER_BYTES = 4 << 20;

  private final int segmentBytes;
  private final int sectorBytes;
  private int version;
  private Group open;
  private Encoder spare = new Encoder(256);

  /** A buffer that goes on from the tail, in this version of the format. */
  public LogBuffer(LogReader.Tail tail, int version, int segmentBytes, int sectorBytes) {
    this.version = version;
    this.sectorBytes = sectorBytes;
    this.segmentBytes = segmentBytes;
    this.open = new Group(placed(tail.next()), tail.end(), new Encoder(256));
  }

  /** Goes on in a later version of the format. */
  public void raiseVersion(int later) {
    version = Math.max(version, later);
  }

  /** The version of the format in use. */
  public int version() {
    return version;
  }

  /** Where to write the next entry. */
  public Encoder out() {
    return open.bytes;
  }

  /** Adds the decoder's bytes without copying them. They must not change. */
  public void attach(Decoder bytes) {
    open.attach(bytes);
  }

  /** The position of the next byte written to {@link #out}. */
  public long position() {
    return open.position + open.size();
  }

  /** The bytes of entries collected. */
  public int size() {
    return open.size() - Group.HEADER_BYTES;
  }

  /** Closes the group and opens the next. The group sealed before this one must be written. */
  public Group seal() {
    Group sealed = open;
    sealed.setVersion(version);
    Encoder reused = spare.array().length > KEPT_BUFFER_BYTES ? new Encoder(256) : spare;
    open = new Group(placed(sealed.end()), sealed.end(), reused);
    spare = sealed.bytes;
    return sealed;
  }

  private long placed(long end) {
    long position = version == 1 ? end : Group.roundedUp(end, sectorBytes);
    boolean full = Positions.offset(position) >= segmentBytes;
    return full ? Positions.start(Positions.segment(position) + 1) : position;
  }
}
