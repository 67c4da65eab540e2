package dev.curia.verification.simulator;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.log.DamageException;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Program;
import dev.curia.replication.model.Settings;
import dev.curia.replication.node.Node;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.platform.Observer;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.wire.PeerMessage;
import dev.curia.testkit.world.Timeline;
import java.io.IOException;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One process, from its start to its crash: the loop and the workers around a {@link Node}. */
final class Incarnation implements Platform.Clock, Platform.Network, Observer {
  private static final long WALL_START_MICROS = 1_800_000_000_000_000L;
  private static final long NEVER = Long.MAX_VALUE;
  private static final long BUSY_TURN_MICROS = 20;
  private static final long MAX_SLEEP_MICROS = 1_000_000;
  private static final int MAX_BUSY_TURNS = 5_000;

  final Machine machine;
  final Settings settings;
  private final Cluster cluster;
  private final Timeline timeline;
  private final Queue<Runnable> unread = new ArrayDeque<>();
  private @Nullable Node<?, ?, ?> node;
  private long monotonicOffset;
  private long wakeMicros = NEVER;
  private int busyTurns;
  private int pauses;
  private boolean hasSingledOut;
  private boolean isCopying;
  private int requiredVersion = 1;

  Incarnation(Cluster cluster, Machine machine, Settings settings) {
    this.cluster = cluster;
    this.timeline = cluster.timeline;
    this.machine = machine;
    this.settings = settings;
    this.monotonicOffset = cluster.dice.between(1, 1_000_000_000) - timeline.nowMicros();
  }

  /** Opens the machine's directory with this program. */
  <C, V, R> Node<C, V, R> open(Program<C, V, R> program) throws IOException {
    return open(program, null);
  }

  <C, V, R> Node<C, V, R> open(Program<C, V, R> program, @Nullable Consumer<Notice> listener)
      throws IOException {
    List<Observer> observers = new ArrayList<>(List.of(this));
    for (Watcher watcher : cluster.watchers) {
      Observer observer = watcher.observe(this);
      if (observer != null) {
        observers.add(observer);
      }
    }
    Platform platform =
        new Platform(
            this,
            new SplittableRandom(cluster.dice.seed()),
            this,
            machine.volume,
            new Worker(true),
            new Worker(false),
            cluster.witness == null ? null : cluster.witness.reachedFrom(this),
            Platform.Trail.in(LongBuffer.allocate(Platform.Trail.SLOTS)),
            new Observers(observers),
            listener);
    Node<C, V, R> opened = new Node<>(settings, program, platform);
    node = opened;
    wakeBy(timeline.nowMicros());
    return opened;
  }

  Node<?, ?, ?> node() {
    return Objects.requireNonNull(node);
  }

  boolean isAlive() {
    return equals(machine.incarnation);
  }

  /** Runs the input on the loop after a delay, unless the process has ended by then. */
  void post(long micros, Runnable input) {
    timeline.after(micros, () -> handle(input));
  }

  /** Runs the input on the loop. Only a step of the timeline may call it. */
  void handle(Runnable input) {
    if (pauses > 0) {
      unread.add(input);
    } else if (guard(() -> onLoop(input))) {
      long micros = cluster.weather.turnMicros();
      if (micros == 0) {
        endTurn();
      } else {
        wakeBy(timeline.nowMicros() + micros);
      }
    }
  }

  /** Only a rebuild and a takeover, in which the replica serves nobody, may wait for the disk. */
  private void onLoop(Runnable step) {
    long opens = machine.volume.opens();
    step.run();
    if (machine.volume.opens() != opens && !machine.tampered && cluster.witness == null) {
      throw new Violation("Liveness", machine + " uses its disk on the loop");
    }
  }

  /** Freezes the loop and both its clocks, as befalls a virtual machine. */
  void suspend(long micros) {
    timeline.after(
        micros,
        () -> {
          monotonicOffset -= micros;
          machine.clockErrorMicros -= micros;
        });
    pause(micros);
  }

  /** Freezes the loop. Its input waits. */
  void pause(long micros) {
    pauses++;
    timeline.after(
        micros,
        () -> {
          if (--pauses == 0) {
            // A thawed loop may run its timers before it reads its sockets, or after.
            if (cluster.dice.percent(50)) {
              endTurn();
            }
            while (!unread.isEmpty()) {
              guard(unread.remove()::run);
            }
            endTurn();
          }
        });
  }

  private void endTurn() {
    if (pauses > 0 || !guard(() -> onLoop(node()::endTurn))) {
      return;
    }
    hasSingledOut = false;
    long wait = Math.min(MAX_SLEEP_MICROS, node().nextWakeMicros() - monotonicMicros());
    busyTurns = wait > 0 ? 0 : busyTurns + 1;
    if (busyTurns > MAX_BUSY_TURNS) {
      throw new Violation("Liveness", machine + " spins");
    }
    wakeBy(
        timeline.nowMicros()
            + (wait > 0 ? wait + cluster.weather.timerLagMicros() : BUSY_TURN_MICROS));
  }

  private void wakeBy(long micros) {
    if (micros < wakeMicros) {
      wakeMicros = micros;
      timeline.after(micros - timeline.nowMicros(), this::wake);
    }
  }

  private void wake() {
    if (wakeMicros == timeline.nowMicros()) {
      wakeMicros = NEVER;
      endTurn();
    }
  }

  /**
   * Runs code of the process, and tells whether it is alive. Only a failed disk may make it throw.
   */
  boolean guard(Platform.Job step) {
    if (!isAlive()) {
      return false;
    }
    try {
      step.run();
    } catch (IOException | RuntimeException e) {
      // A check inside the state machine reaches here as a command that has stopped its replica.
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof Violation violation) {
          throw violation;
        }
      }
      String failed = machine.volume.failedStep();
      if (failed == null
          && machine.tampered
          && cluster.listed.size() == 2
          && e instanceof DamageException) {
        // Its files may end before the epoch in which it got a peer that could rebuild it.
        cluster.note(machine, "refusal to start");
        cluster.wipe(machine);
        cluster.start(machine);
        return false;
      } else if (failed == null) {
        throw new Violation(machine + " stopped with " + e, e);
      }
      boolean ofSnapshot = isCopying && failed.startsWith("checkpoint");
      cluster.note(
          machine, "failed " + (ofSnapshot ? failed.replace("checkpoint", "snapshot") : failed));
      cluster.crash(machine, cluster.dice.percent(60));
      return false;
    }
    if (machine.volume.failedStep() != null) {
      throw new Violation("Durability", machine + " went on after its disk failed");
    }
    return true;
  }

  @Override
  public long monotonicMicros() {
    return timeline.nowMicros() + monotonicOffset;
  }

  @Override
  public long wallMicros() {
    return WALL_START_MICROS + timeline.nowMicros() + machine.clockErrorMicros;
  }

  @Override
  public long queuedMicros(String to) {
    return cluster.links.queuedMicros(machine, cluster.machine(to));
  }

  @Override
  public int version(String peer) {
    Incarnation other = cluster.machine(peer).incarnation;
    return other == null || !speaksWith(other)
        ? 0
        : Math.min(settings.release(), other.settings.release());
  }

  /** Whether the two would accept a link. */
  boolean speaksWith(Incarnation other) {
    return requiredVersion <= other.settings.release()
        && other.requiredVersion <= settings.release();
  }

  @Override
  public void require(int version) {
    requiredVersion = Math.max(requiredVersion, version);
  }

  @Override
  public void send(String to, byte[] frame, int length, boolean urgent) {
    cluster.links.send(
        machine,
        cluster.machine(to),
        Arrays.copyOf(frame, length),
        hasSingledOut && !urgent,
        urgent);
  }

  @Override
  public void locate(Map<String, List<String>> addresses) {
    // Machines are reached by name.
  }

  @Override
  public void sent(String to, PeerMessage sent) {
    hasSingledOut |= cluster.weather.singlesOut(sent);
  }

  @Override
  public void running(Epoch epoch, Command command) {
    monotonicOffset += cluster.weather.batchMicros();
  }

  @Override
  public void report(Event event, String text) {
    switch (event) {
      case SNAPSHOT_STARTED -> isCopying = true;
      case SNAPSHOT_INSTALLED, SNAPSHOT_ABANDONED -> isCopying = false;
      case REBUILDING, DIVERGED -> {
        if (event == Event.REBUILDING
            ? !machine.tampered
            : cluster.machines.stream().noneMatch(each -> each.tampered)) {
          throw new Violation("FalseAlarm", machine + " says: " + text);
        }
      }
      default -> {}
    }
    if (text.contains("a completion threw")
        || (text.contains("another cluster") && !cluster.expectsStrangers)) {
      throw new Violation("Warning", machine + " says: " + text);
    }
  }

  /** Takes time before and after each job, so that a crash can fall on either side of it. */
  private final class Worker implements Platform.Worker {
    private final Queue<Task> tasks = new ArrayDeque<>();

    private final boolean ofLog;

    private record Task(Platform.Job job, Runnable done) {}

    Worker(boolean ofLog) {
      this.ofLog = ofLog;
    }

    @Override
    public void run(Platform.Job job, Runnable done) {
      tasks.add(new Task(job, done));
      if (tasks.size() == 1) {
        begin();
      }
    }

    private void begin() {
      long micros = cluster.weather.diskMicros(machine, ofLog);
      timeline.after(
          micros - micros / 4,
          () -> {
            if (guard(tasks.element().job)) {
              timeline.after(micros / 4, this::finish);
            }
          });
    }

    private void finish() {
      Runnable done = tasks.remove().done;
      if (!tasks.isEmpty()) {
        begin();
      }
      handle(done);
    }
  }
}
