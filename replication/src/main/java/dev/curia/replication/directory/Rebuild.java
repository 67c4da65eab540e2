package dev.curia.replication.directory;

import dev.curia.replication.caesar.Quorums;
import dev.curia.replication.checkpoint.StopImage;
import dev.curia.replication.log.LogFiles;
import dev.curia.replication.log.Volume;
import dev.curia.replication.model.Checkpoint;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.platform.Context;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a directory that cannot be trusted into a blank one under a new identity, which the others
 * then bring up to date. A replica that may have forgotten a vote must never vote again as itself.
 *
 * <p>The files are kept, in case the others turn out to have lost more. The new {@link Meta} is
 * written first under another name, so that a crash in between is finished by the next start.
 */
public final class Rebuild {
  public static final String FILE = "meta.next";

  private static final Set<String> STATE = Set.of(Meta.FILE, Checkpoint.FILE, StopImage.FILE);

  private Rebuild() {}

  /** Whether the others can go on without this replica's vote, as far as its files still tell. */
  public static boolean isPossible(Context context, @Nullable Epoch epoch) {
    if (epoch == null) {
      int listed = context.listed().size();
      return listed > 2 || (listed == 2 && context.platform().witness() != null);
    }
    return epoch.indexOf(context.identity()) == Quorums.FOLLOWER
        || epoch.members().size() > 2
        || epoch.witness() != 0;
  }

  public static void begin(Volume volume, Meta next) throws IOException {
    // A rebuild that got nowhere must not push out the files that the one before it kept.
    if (volume.list().contains(Checkpoint.FILE) || LogFiles.isUsed(volume)) {
      volume.clearAside();
      next.write(volume, FILE);
      finish(volume);
    } else {
      next.write(volume, Meta.FILE);
      for (String name : partsOfState(volume)) {
        if (!name.equals(Meta.FILE)) {
          volume.delete(name);
        }
      }
    }
  }

  /** Completes any rebuild that was begun. */
  public static void finish(Volume volume) throws IOException {
    if (volume.list().contains(FILE)) {
      for (String name : partsOfState(volume)) {
        volume.setAside(name);
      }
      volume.rename(FILE, Meta.FILE);
      volume.syncDirectory();
    }
  }

  private static List<String> partsOfState(Volume volume) throws IOException {
    return volume.list().stream()
        .filter(name -> STATE.contains(name) || LogFiles.isPartOfLog(name))
        .toList();
  }
}
