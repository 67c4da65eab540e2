package dev.curia.replication.log;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** The one checksum of every format. */
public final class Checksums {
  private Checksums() {}

  /** The CRC32C of these bytes. */
  public static int of(byte[] array, int offset, int length) {
    Checksum crc = start();
    crc.update(array, offset, length);
    return (int) crc.getValue();
  }

  /** The same checksum, for bytes that come in parts. */
  static Checksum start() {
    return new CRC32C();
  }

  /** Fills the first four bytes with the checksum of the rest. */
  public static void seal(Encoder out) {
    out.setInt32(0, of(out.array(), Integer.BYTES, out.size() - Integer.BYTES));
  }

  /** What follows the checksum of sealed bytes. Throws {@link MalformedException} at damage. */
  public static Decoder unseal(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    if (in.int32() != of(bytes, Integer.BYTES, in.remaining())) {
      throw new MalformedException("it fails its checksum");
    }
    return in;
  }
}
