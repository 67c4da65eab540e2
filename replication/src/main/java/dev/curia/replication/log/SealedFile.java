package dev.curia.replication.log;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Function;

/** A file that is one checksum and then its content, and is replaced whole or not at all. */
public final class SealedFile {
  private SealedFile() {}

  /** Replaces the file, durably. */
  public static void write(Volume volume, String name, Consumer<Encoder> content)
      throws IOException {
    Encoder out = new Encoder().int32(0);
    content.accept(out);
    Checksums.seal(out);
    String draft = name + ".tmp";
    volume.delete(draft);
    try (Volume.File file = volume.open(draft)) {
      file.write(0, out.array(), 0, out.size());
      file.sync();
    }
    volume.rename(draft, name);
    volume.syncDirectory();
  }

  /** Reads a file that is there. Throws {@link DamageException} at damage. */
  public static <T> T read(Volume volume, String name, Function<Decoder, T> content)
      throws IOException {
    try (Volume.File file = volume.open(name)) {
      byte[] bytes = new byte[Math.toIntExact(file.size())];
      file.read(0, bytes, 0, bytes.length);
      return content.apply(Checksums.unseal(bytes));
    } catch (MalformedException e) {
      throw new DamageException(volume.path(name), 0, String.valueOf(e.getMessage()));
    }
  }
}
