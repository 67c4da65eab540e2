package dev.curia.replication.directory;

import dev.curia.replication.log.DamageException;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.SealedFile;
import dev.curia.replication.log.Volume;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.Member;
import dev.curia.replication.model.Settings;
import dev.curia.replication.wire.PresenceCodec;
import java.io.IOException;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Whose directory this is. It is a {@link SealedFile}: an int32 format, and then the other fields
 * in order. Format 1 ends before the founding version.
 *
 * @param format the least that a release must support to use this directory
 * @param name the replica's name
 * @param identity drawn when the directory was blank
 * @param founders the founders as this replica saw them; written once
 * @param established whether it has had a checkpoint, so that the lack of one is damage
 * @param founding the version that those founders start at
 * @param loss why the earlier files were set aside, until this replica has a state again
 */
public record Meta(
    int format,
    String name,
    long identity,
    List<Member> founders,
    boolean established,
    Version founding,
    String loss) {
  public static final String FILE = "meta";

  public static Meta blank(String name, RandomGenerator random) {
    return new Meta(
        1, name, random.nextLong(1, Long.MAX_VALUE), List.of(), false, Version.FIRST, "");
  }

  /** Reads the file, or formats a blank directory. */
  public static Meta open(Volume volume, String name, RandomGenerator random) throws IOException {
    List<String> files = volume.list();
    boolean hasCheckpoint = files.contains(Checkpoint.FILE);
    if (!files.contains(FILE)) {
      if (hasCheckpoint || LogFiles.isUsed(volume)) {
        throw new DamageException(volume.path(FILE), 0, "the file is missing");
      }
      LogFiles.create(volume);
      return blank(name, random).write(volume, FILE);
    }
    Meta meta = read(volume);
    if (!meta.name.equals(name)) {
      throw new IOException(
          volume.path("") + " belongs to the replica '" + meta.name + "', not to '" + name + "'");
    }
    if (meta.established && !hasCheckpoint) {
      throw new DamageException(volume.path(Checkpoint.FILE), 0, "the file is missing");
    }
    if (!hasCheckpoint) {
      LogFiles.create(volume);
    }
    // A killed process may have renamed a file and not yet synced the name.
    volume.syncDirectory();
    return hasCheckpoint && !meta.established
        ? meta.establish(meta.founding).write(volume, FILE)
        : meta;
  }

  public static Meta read(Volume volume) throws IOException {
    Meta meta = SealedFile.read(volume, FILE, Meta::decode);
    if (meta.format > Settings.NEWEST) {
      throw new IOException(
          volume.path(FILE) + " has format " + meta.format + ", which needs a later release");
    }
    return meta;
  }

  private static Meta decode(Decoder in) {
    int format = in.int32();
    if (format > Settings.NEWEST) {
      return new Meta(format, "", 0, List.of(), false, Version.UNKNOWN, "");
    }
    return new Meta(
        format,
        in.string(),
        in.int64(),
        Member.decode(in),
        in.bool(),
        format == 1 ? Version.FIRST : PresenceCodec.version(in),
        format == 1 ? "" : in.string());
  }

  public Meta withFounders(List<Member> founders, Version version) {
    return new Meta(version.curia(), name, identity, founders, established, version, loss);
  }

  public Meta establish(Version cluster) {
    return new Meta(cluster.curia(), name, identity, founders, true, founding, "");
  }

  /** Format 1 has no place for the cause, and release 0.1.0 could found a cluster on the blank. */
  public Meta afterLoss(String cause) {
    return new Meta(2, name, identity, founders, established, founding, cause);
  }

  public Meta write(Volume volume, String file) throws IOException {
    SealedFile.write(
        volume,
        file,
        out -> {
          Member.encode(founders, out.int32(format).string(name).int64(identity));
          out.bool(established);
          if (format > 1) {
            PresenceCodec.encode(founding, out);
            out.string(loss);
          }
        });
    return this;
  }
}
