package dev.curia.verification.simulator;

import dev.curia.replication.directory.Backups;
import dev.curia.replication.log.Volume;
import dev.curia.replication.model.Capacity;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Settings;
import dev.curia.testkit.world.Dice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** Finds out what a backup holds by restoring it on a machine of another cluster. */
final class Restores {
  private Restores() {}

  static List<List<Long>> lists(Volume.File backup, ListMachine program, int keys) {
    Cluster other = new Cluster(new Dice(0), new Calm((from, to) -> 0, 0, 0));
    Machine machine = other.machine("a");
    try (backup) {
      byte[] bytes = new byte[(int) backup.size()];
      backup.read(0, bytes, 0, bytes.length);
      Backups.restore(new ByteArrayInputStream(bytes), machine.volume);
      return new Incarnation(
              other,
              machine,
              new Settings(
                  "a",
                  new TreeMap<>(),
                  0,
                  0,
                  0,
                  "",
                  Limits.DEFAULT,
                  Capacity.UNLIMITED,
                  Set.of(),
                  Settings.NEWEST))
          .open(program.program(Release.NEXT_MACHINE, order -> {}))
          .peek(state ->
              ListMachine.KEYS.stream()
                  .limit(keys)
                  .map(key -> ListMachine.read(state, key))
                  .toList());
    } catch (IOException e) {
      throw new Violation("a backup cannot be restored", e);
    }
  }
}
