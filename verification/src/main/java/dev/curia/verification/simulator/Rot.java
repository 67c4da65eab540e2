package dev.curia.verification.simulator;

import dev.curia.testkit.world.Dice;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;

/** Damages what a stopped replica had synced. */
final class Rot {
  private final Cluster cluster;
  private final Operator operator;
  private final Dice dice;

  Rot(Cluster cluster, Operator operator) {
    this.cluster = cluster;
    this.operator = operator;
    this.dice = cluster.dice;
  }

  /** Kills a replica and damages its files, which it must notice by itself, in any weather. */
  void strike() {
    Machine machine = operator.listedMachine();
    if (machine.incarnation != null
        && machine.incarnation.node().serving()
        && operator.mayLose(machine)) {
      cluster.crash(machine, false);
      damage(machine);
    }
  }

  void damage(Machine machine) {
    SortedMap<String, byte[]> files = machine.volume.files();
    List<String> log = files.keySet().stream().filter(name -> name.matches("log-\\d+")).toList();
    String name =
        dice.percent(60) ? log.get(log.size() - 1) : dice.oneOf(List.copyOf(files.keySet()));
    byte[] bytes = Objects.requireNonNull(files.get(name));
    int end = bytes.length;
    while (end > 0 && bytes[end - 1] == 0) {
      end--;
    }
    int at = end == 0 || dice.percent(15) ? 0 : dice.below(end);
    String kind = dice.oneOf(List.of("cut", "zeroed", "flipped", "deleted"));
    switch (kind) {
      case "cut" -> files.put(name, Arrays.copyOf(bytes, at));
      case "zeroed" -> Arrays.fill(bytes, at, end, (byte) 0);
      case "deleted" -> files.remove(name);
      default -> {
        if (at < bytes.length) {
          bytes[at] ^= (byte) (1 << dice.below(Byte.SIZE));
        }
      }
    }
    cluster.note(machine, kind + " file");
    machine.volume.replaceFiles(files);
  }
}
