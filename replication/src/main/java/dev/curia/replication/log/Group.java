package dev.curia.replication.log;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Checksum;

/**
 * The entries of one write and one sync. A group is written only after the one before it is synced,
 * so any whole header proves that all before it was once whole.
 *
 * <pre>
 * int32 checksum of the rest of the header, xor the log's salt
 * int32 format version
 * int64 position of this group
 * int64 position at which the group before it ends
 * int32 length of the entries
 * int32 checksum of the entries
 * the entries, then zeros to a multiple of 8 bytes
 * </pre>
 *
 * The position tells a group from what a reused file held before. The salt keeps users' bytes from
 * passing for a header.
 *
 * <p>In version 1 a group starts where the last one ends. In version 2 it starts at the next
 * sector, because a power cut can garble a whole sector, with any synced group that shares it.
 */
public final class Group {
  static final int NEWEST_VERSION = 2;
  static final int HEADER_BYTES = 32;
  static final int ALIGNMENT = 8;

  final long position;
  final Encoder bytes;

  /** Large batches, which stay where they are and belong at their places among the bytes. */
  private final List<Attachment> attachments = new ArrayList<>(0);

  private int attachedBytes;

  private record Attachment(int place, Decoder bytes) {}

  /** Takes the stretches of a group, in order. */
  interface Stretches {
    void accept(byte[] array, int offset, int length) throws IOException;
  }

  Group(long position, long previousEnd, Encoder bytes) {
    this.position = position;
    this.bytes = bytes;
    bytes.truncate(0);
    bytes.int32(0).int32(0).int64(position).int64(previousEnd).int32(0).int32(0);
  }

  void setVersion(int version) {
    bytes.setInt32(Integer.BYTES, version);
  }

  /** Where the group ends, once nothing more is added. */
  public long end() {
    return position + aligned(size());
  }

  int size() {
    return bytes.size() + attachedBytes;
  }

  void attach(Decoder more) {
    attachments.add(new Attachment(bytes.size(), more));
    attachedBytes += more.remaining();
  }

  void forEachStretch(int from, Stretches sink) throws IOException {
    int place = from;
    for (Attachment attached : attachments) {
      sink.accept(bytes.array(), place, attached.place - place);
      sink.accept(attached.bytes.array(), attached.bytes.skip(0), attached.bytes.remaining());
      place = attached.place;
    }
    sink.accept(bytes.array(), place, bytes.size() - place);
  }

  /** Fills in the header and the padding. */
  void finish(int salt) throws IOException {
    int length = size() - HEADER_BYTES;
    Checksum entries = Checksums.start();
    forEachStretch(HEADER_BYTES, entries::update);
    bytes.setInt32(24, length);
    bytes.setInt32(28, (int) entries.getValue());
    bytes.setInt32(0, Checksums.of(bytes.array(), 4, HEADER_BYTES - 4) ^ salt);
    while (size() % ALIGNMENT != 0) {
      bytes.int8(0);
    }
  }

  static long aligned(long length) {
    return roundedUp(length, ALIGNMENT);
  }

  static long roundedUp(long length, int powerOfTwo) {
    return (length + powerOfTwo - 1) & -powerOfTwo;
  }

  /** A header as read back. */
  record Header(int version, long previousEnd, int length, int checksum) {
    static boolean isAt(byte[] segment, int offset, long position, int salt) {
      return segment.length - offset >= HEADER_BYTES
          && new Decoder(segment, offset + 8, 8).int64() == position
          && new Decoder(segment, offset, 4).int32()
              == (Checksums.of(segment, offset + 4, HEADER_BYTES - 4) ^ salt);
    }

    static Header read(byte[] segment, int offset) {
      Decoder in = new Decoder(segment, offset + 4, HEADER_BYTES - 4);
      int version = in.int32();
      in.skip(Long.BYTES);
      return new Header(version, in.int64(), in.int32(), in.int32());
    }
  }
}
