package dev.curia.testkit;

import dev.curia.base.Text;
import dev.curia.replication.model.Settings;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Notice;
import dev.curia.replication.platform.Observer;
import dev.curia.replication.platform.Platform;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one process sees of the {@link World}. */
final class SimulatedPlatform implements Platform.Clock, Platform.Network, Observer {
  private static final Logger LOG = LoggerFactory.getLogger("curia");

  private final World world;
  private final String name;

  /** Gives the node an input after so many microseconds. */
  interface Loop {
    void post(long micros, Runnable input);
  }

  private SimulatedPlatform(World world, String name) {
    this.world = world;
    this.name = name;
  }

  /** The jobs on the disk are given to {@code process}, which drops them once it has ended. */
  static Platform of(
      World world,
      String name,
      Loop loop,
      Consumer<Platform.Job> process,
      @Nullable Consumer<Notice> listener) {
    SimulatedPlatform own = new SimulatedPlatform(world, name);
    return new Platform(
        own,
        new SplittableRandom(world.dice.seed()),
        own,
        world.diskOf(name),
        own.worker(loop, process),
        own.worker(loop, process),
        null,
        Platform.Trail.in(LongBuffer.allocate(Platform.Trail.SLOTS)),
        own,
        listener);
  }

  private Platform.Worker worker(Loop loop, Consumer<Platform.Job> process) {
    long[] freeMicros = {0};
    return (job, done) -> {
      long now = world.timeline.nowMicros();
      freeMicros[0] = Math.max(now, freeMicros[0]) + world.dice.between(100, 1_000);
      world.timeline.after(freeMicros[0] - now, () -> process.accept(job));
      loop.post(freeMicros[0] - now + 50, done);
    };
  }

  static long monotonicMicros(World world) {
    return world.timeline.nowMicros() + 1_000_000;
  }

  @Override
  public long monotonicMicros() {
    return monotonicMicros(world);
  }

  @Override
  public long wallMicros() {
    return world.wallMicros();
  }

  @Override
  public void send(String to, byte[] frame, int length, boolean urgent) {
    byte[] copy = Arrays.copyOf(frame, length);
    world.carry(name, to, host -> host.receive(name, copy));
  }

  @Override
  public long queuedMicros(String to) {
    return 0;
  }

  @Override
  public int version(String peer) {
    return Settings.NEWEST;
  }

  @Override
  public void require(int version) {
    // Every replica is of this release.
  }

  @Override
  public void locate(Map<String, List<String>> addresses) {
    // Replicas are reached by name.
  }

  @Override
  public void report(Event event, String text) {
    switch (event) {
      case DIVERGED, REBUILDING -> world.fail(name + " says: " + text, null);
      case WARNING -> LOG.warn("{}: {}", name, Text.printable(text));
      default ->
          LOG.debug(
              "{} at {} ms: {}", name, world.timeline.nowMicros() / 1_000, Text.printable(text));
    }
  }
}
