package dev.curia.replication.platform;

import dev.curia.base.Text;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What every part of a node needs.
 *
 * @param identity drawn when the directory was blank
 * @param incarnation drawn at each start
 * @param supported the latest version that this replica can take part at
 */
public record Context(
    Settings settings,
    Platform platform,
    long identity,
    long incarnation,
    Version supported,
    Set<String> warned) {
  private static final int MAX_WARNINGS = 256;

  public Context(
      Settings settings, Platform platform, long identity, StateMachine<?, ?, ?> machine) {
    this(
        settings,
        platform,
        identity,
        platform.random().nextLong(1, Long.MAX_VALUE),
        settings.release() == 1
            ? Version.FIRST
            : new Version(settings.release(), machine.version(), machine.name()),
        new HashSet<>());
  }

  public String name() {
    return settings.name();
  }

  /** The names that this replica was started with, in order. */
  public List<String> listed() {
    return List.copyOf(settings.addresses().keySet());
  }

  public Limits limits() {
    return settings.limits();
  }

  public long nowMicros() {
    return platform.clock().monotonicMicros();
  }

  /** Stops this replica unless it supports the version. */
  public void requireSupport(Version version) {
    if (version.curia() > supported.curia()) {
      throw stop("the cluster is at version " + version.curia() + ", which needs a later release");
    } else if (version.machine() > supported.machine()) {
      throw stop(
          "the cluster's state machine is at version %d, and this program supports only %d; start a later release of it"
              .formatted(version.machine(), supported.machine()));
    }
  }

  /** Stops this replica if its directory holds the data of another state machine. */
  public void requireOwnMachine(Version stored) {
    String mismatch = otherMachine("the data in " + platform.volume().path("") + " is for", stored);
    if (mismatch != null) {
      throw stop(mismatch);
    }
  }

  /** Names both state machines, if the subject's is not this replica's. */
  public @Nullable String otherMachine(String subject, Version its) {
    return its.machineName().equals(supported.machineName())
        ? null
        : "%s %s, and this replica runs %s; check the program, or its --api"
            .formatted(subject, machineOf(its), machineOf(supported));
  }

  private static String machineOf(Version version) {
    return version.machineName().isEmpty()
        ? "a state machine with no name, such as that for Redis"
        : "the state machine '" + Text.printable(version.machineName()) + "'";
  }

  /** What stops a replica for a reason that a person must see to. */
  public static UncheckedIOException stop(String why) {
    return new UncheckedIOException(why, new IOException(why));
  }

  public void report(Event event, String text) {
    platform.observer().report(event, text);
  }

  /** Reports a warning, unless it was given before. */
  public void warn(String text) {
    if (warned.size() == MAX_WARNINGS) {
      warned.clear();
    }
    if (warned.add(text)) {
      report(Event.WARNING, text);
    }
  }
}
