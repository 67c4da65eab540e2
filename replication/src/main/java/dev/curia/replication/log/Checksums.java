package dev.curia.replication.log;

import java.util.zip.CRC32C;

/** The one checksum of every format. */
public final class Checksums {
  private Checksums() {}

  /** The CRC32C of these bytes. */
  public static int of(byte[] array, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(array, offset, length);
    return (int) crc.getValue();
  }
}
