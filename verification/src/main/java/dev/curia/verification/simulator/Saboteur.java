package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Observer;
import dev.curia.testkit.world.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Strikes machines: at random, and in ambush just after they have chosen something. */
final class Saboteur implements Watcher {
  static final long HOUR_MICROS = 3_600_000_000L;

  private final Cluster cluster;
  private final Dice dice;
  private final Storm storm;
  private final Runnable request;
  private int rushesLeft;
  private final List<Consumer<Machine>> faults = new ArrayList<>();
  private final int ambushPercent;
  private final int crashPercent;
  private int ambushesLeft;
  private long longestMicros;
  private long endMicros;

  Saboteur(Cluster cluster, Storm storm, boolean movesClocks, Runnable request) {
    this.request = request;
    this.cluster = cluster;
    this.dice = cluster.dice;
    this.storm = storm;
    ambushPercent = dice.oneOf(0, 10, 30, 60);
    ambushesLeft = dice.oneOf(1, 2, 4, 8);
    rushesLeft = dice.oneOf(0, 2, 5);
    crashPercent = dice.oneOf(0, 30, 70);
    List<Consumer<Machine>> all =
        new ArrayList<>(
            List.of(
                this::crash,
                this::stop,
                this::failDisk,
                this::stallDisk,
                this::pause,
                this::isolate,
                this::cutOneWay,
                this::partition,
                this::falseSuspicion));
    if (movesClocks) {
      all.add(this::moveClock);
    }
    all.stream().filter(fault -> dice.percent(50)).forEach(faults::add);
  }

  /** Strikes for this long from now, so many times as often as in a short storm. */
  void begin(long micros, int factor) {
    endMicros = cluster.timeline.nowMicros() + micros;
    longestMicros = micros;
    for (int left = faults.isEmpty() ? 0 : factor * dice.oneOf(0, 1, 2, 4, 8); left > 0; left--) {
      Consumer<Machine> fault = dice.oneOf(faults);
      later(dice.between(0, micros), () -> fault.accept(dice.oneOf(cluster.inService())));
    }
    if (dice.percent(2)) {
      later(dice.between(0, micros), () -> cluster.inService().forEach(this::crash));
    }
  }

  private boolean isActive() {
    return cluster.timeline.nowMicros() < endMicros;
  }

  private void later(long micros, Runnable fault) {
    cluster.timeline.after(
        micros,
        () -> {
          if (isActive()) {
            fault.run();
          }
        });
  }

  /** Mostly about as long as a few rounds, and sometimes most of the storm. */
  private long duration() {
    long most = dice.percent(40) ? longestMicros : 60L * storm.unitMicros();
    return Math.min(dice.between(0, most), endMicros - cluster.timeline.nowMicros());
  }

  private void crash(Machine machine) {
    cluster.crash(machine, dice.percent(80));
  }

  /** The storm may be over before the process is. */
  private void stop(Machine machine) {
    cluster.stop(
        machine,
        () -> {
          if (!isActive() && machine.inService) {
            cluster.start(machine);
          }
        });
  }

  private void failDisk(Machine machine) {
    machine.volume.failAfter(dice.below(8), dice.oneOf(List.of("", "", "checkpoint")));
  }

  private void stallDisk(Machine machine) {
    cluster.note(machine, "disk stall");
    storm.stallDisk(machine, duration());
  }

  private void pause(Machine machine) {
    if (machine.incarnation != null) {
      cluster.note(machine, "pause");
      machine.incarnation.pause(duration());
    }
  }

  private void isolate(Machine machine) {
    cluster.note(machine, "isolation");
    long micros = duration();
    boolean deaf = dice.percent(70);
    for (Machine peer : cluster.machines) {
      storm.cut(machine, peer, micros);
      storm.cut(peer, machine, deaf ? micros : 0);
    }
  }

  private void cutOneWay(Machine machine) {
    cluster.note(machine, "one-way cut");
    storm.cut(dice.oneOf(cluster.inService()), machine, duration());
  }

  private void partition(Machine machine) {
    cluster.note(machine, "partition");
    int side = dice.below(1 << Ids.MAX_REPLICAS);
    long micros = duration();
    for (Machine from : cluster.machines) {
      for (Machine to : cluster.machines) {
        if ((side >> from.index & 1) != (side >> to.index & 1)) {
          storm.cut(from, to, micros);
        }
      }
    }
  }

  /** Has peers suspect the machine and each other, so that several recover its ids at once. */
  private void falseSuspicion(Machine machine) {
    cluster.note(machine, "false suspicion");
    for (Machine peer : cluster.inService()) {
      if (dice.percent(70)) {
        long micros = dice.below(6 * storm.unitMicros());
        cluster.links.disconnect(peer, machine, micros);
        if (dice.percent(30)) {
          cluster.links.disconnect(peer, dice.oneOf(cluster.inService()), micros);
        }
      }
    }
  }

  private void moveClock(Machine machine) {
    cluster.note(machine, "clock jump");
    long most = dice.percent(30) ? HOUR_MICROS : 50_000;
    machine.clockErrorMicros = dice.between(-most, most);
  }

  @Override
  public void ended(Incarnation incarnation) {
    if (isActive()) {
      later(
          dice.percent(50) ? dice.below(3 * storm.unitMicros()) : duration(),
          () -> restart(incarnation));
    }
  }

  private void restart(Incarnation ended) {
    if (ended.machine.inService) {
      if (dice.percent(5)) {
        failDisk(ended.machine);
      }
      cluster.start(ended.machine);
    }
  }

  @Override
  public Observer observe(Incarnation incarnation) {
    return new Observer() {
      @Override
      public void appended(Epoch epoch, Entry entry) {
        if (entry instanceof Entry.Voted || entry instanceof Entry.Accepted) {
          ambush(incarnation, ambushPercent / 6);
        } else if (entry instanceof Entry.Learned learned
            && learned.decision().ballot() == 0
            && epoch
                .members()
                .get(Ids.proposer(learned.id()))
                .name()
                .equals(incarnation.machine.name)) {
          ambush(incarnation, ambushPercent);
        }
      }

      @Override
      public void reached(Branch branch) {
        switch (branch) {
          case CHOSE_ACCEPTED, CHOSE_FIRST, RECOVERED, SETTLED ->
              ambush(incarnation, ambushPercent / 2);
          default -> {}
        }
      }

      @Override
      public void report(Event event, String text) {
        if (event != Event.WARNING
            && event != Event.CHECKPOINTED
            && event != Event.OPENED
            && event != Event.VERIFIED) {
          rush();
        }
        switch (event) {
          case SNAPSHOT_STARTED, CHECKPOINTED -> {
            int percent = event == Event.CHECKPOINTED ? crashPercent / 10 : crashPercent;
            if (isActive() && dice.percent(percent)) {
              incarnation.machine.volume.failAfter(dice.below(12), "checkpoint");
            }
            ambush(incarnation, ambushPercent / 2);
          }
          case SNAPSHOT_INSTALLED,
              EPOCH_ENTERED,
              TAKEOVER_WON,
              TAKEOVER_LOST,
              CLOSE_WITNESSED,
              CLOSE_AGREED,
              REBUILDING ->
              ambush(incarnation, ambushPercent);
          default -> {}
        }
      }
    };
  }

  @Override
  public void happened(Machine machine, String what) {
    switch (what) {
      case "addition", "removal", "move", "wipe", "kill", "power cut" -> rush();
      default -> {}
    }
  }

  /** Has requests in flight while something big is going on. */
  private void rush() {
    if (isActive() && rushesLeft > 0 && dice.percent(50)) {
      rushesLeft--;
      for (int left = 1 + dice.below(3); left > 0; left--) {
        later(dice.below(10 * storm.unitMicros()), request);
      }
    }
  }

  /** Keeps a choice from spreading, and has the others make their own. */
  private void ambush(Incarnation incarnation, int percent) {
    if (!isActive() || ambushesLeft == 0 || !dice.percent(percent)) {
      return;
    }
    ambushesLeft--;
    cluster.note(incarnation.machine, "ambush");
    if (dice.percent(75)) {
      isolate(incarnation.machine);
    }
    if (dice.percent(crashPercent)) {
      later(
          dice.percent(50) ? 0 : dice.below(4 * storm.unitMicros()),
          () -> crash(incarnation.machine));
    }
    falseSuspicion(incarnation.machine);
  }
}
