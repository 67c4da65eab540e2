package dev.curia.replication.node;

import dev.curia.replication.log.Checksums;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import java.io.IOException;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Whose directory this is.
 *
 * <pre>
 * int32 checksum of the rest
 * int32 format version
 * the fields below
 * </pre>
 *
 * @param name the replica's name
 * @param identity drawn when the directory was blank
 * @param roster the founders as this replica saw them; written once
 * @param established whether it has had a checkpoint, so that the lack of one is damage
 */
record Meta(String name, long identity, List<Member> roster, boolean established) {
  static final String FILE = "meta";

  private static final String DRAFT = "meta.tmp";
  private static final int VERSION = 1;

  /** Reads the file, or formats a blank directory. */
  static Meta open(Volume volume, String name, RandomGenerator random) throws IOException {
    List<String> files = volume.list();
    boolean hasCheckpoint = files.contains(Checkpoint.FILE);
    if (!files.contains(FILE)) {
      if (hasCheckpoint || LogFiles.isUsed(volume)) {
        throw new DamageException(volume.path(FILE), 0, "the file is missing");
      }
      LogFiles.create(volume);
      return new Meta(name, random.nextLong(1, Long.MAX_VALUE), List.of(), false).write(volume);
    }
    Meta meta = read(volume);
    if (!meta.name.equals(name)) {
      throw new IOException(
          volume.path("") + " belongs to the replica '" + meta.name + "', not to '" + name + "'");
    }
    if (meta.established && !hasCheckpoint) {
      throw new DamageException(volume.path(Checkpoint.FILE), 0, "the file is missing");
    }
    // A killed process may have renamed a file and not yet synced the name.
    volume.syncDirectory();
    return hasCheckpoint && !meta.established ? meta.establish().write(volume) : meta;
  }

  static Meta read(Volume volume) throws IOException {
    try (Volume.File file = volume.open(FILE)) {
      byte[] bytes = new byte[Math.toIntExact(file.size())];
      file.read(0, bytes, 0, bytes.length);
      Decoder in = new Decoder(bytes);
      if (in.int32() != Checksums.of(bytes, Integer.BYTES, in.remaining())) {
        throw new MalformedException("it fails its checksum");
      }
      int version = in.int32();
      if (version != VERSION) {
        throw new IOException(
            volume.path(FILE) + " has format " + version + ", which needs a later release");
      }
      return new Meta(in.string(), in.int64(), Member.decode(in), in.bool());
    } catch (MalformedException e) {
      throw new DamageException(volume.path(FILE), 0, String.valueOf(e.getMessage()));
    }
  }

  Meta withRoster(List<Member> founders) {
    return new Meta(name, identity, founders, established);
  }

  Meta establish() {
    return new Meta(name, identity, roster, true);
  }

  Meta write(Volume volume) throws IOException {
    Encoder out = new Encoder().int32(0).int32(VERSION).string(name).int64(identity);
    Member.encode(roster, out);
    out.bool(established);
    out.setInt32(0, Checksums.of(out.array(), Integer.BYTES, out.size() - Integer.BYTES));
    volume.delete(DRAFT);
    try (Volume.File file = volume.open(DRAFT)) {
      file.write(0, out.array(), 0, out.size());
      file.sync();
    }
    volume.rename(DRAFT, FILE);
    volume.syncDirectory();
    return this;
  }
}
