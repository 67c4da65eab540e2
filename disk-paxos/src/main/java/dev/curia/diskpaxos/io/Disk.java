package dev.curia.diskpaxos.io;

import dev.curia.diskpaxos.layout.Header;
import dev.curia.diskpaxos.layout.Step;
import dev.curia.diskpaxos.layout.StoredRegister;
import dev.curia.diskpaxos.synod.Block;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A file, block device or S3 prefix. Any call may hang, so only its {@link Lane} makes them. */
public interface Disk extends Closeable {
  /** Touches nothing yet. */
  static Disk at(String location) {
    if (location.regionMatches(true, 0, "s3://", 0, 5)) {
      S3Location s3 = S3Location.parse(location);
      try {
        return new S3Disk(s3);
      } catch (NoClassDefFoundError e) {
        throw new IllegalArgumentException(
            location + " needs software.amazon.awssdk:s3 and url-connection-client", e);
      }
    }
    if (location.contains("://")) {
      throw new IllegalArgumentException(location + " is neither a path nor s3://BUCKET/PREFIX");
    }
    return new FileDisk(Path.of(location));
  }

  /** How many calls may run at once. */
  int threads();

  /** Opens the disk, or opens it again, since its path may lead somewhere else by now. */
  Header open() throws IOException;

  StoredRegister register(long diskId, int register);

  /** Does the I/O of one step and returns the next. */
  Step perform(int register, Step step) throws IOException;

  /**
   * Fails unless {@link #format} can work and would lose nothing, other than a disk of the store
   * {@code repairing} or its remains. Returns a name that is the same for every path to this disk.
   */
  String checkFormattable(@Nullable UUID repairing) throws IOException;

  /** Writes every register, and then the header. */
  void format(Header header, Block initial) throws IOException;
}
