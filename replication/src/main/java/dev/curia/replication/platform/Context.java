package dev.curia.replication.platform;

import dev.curia.replication.machine.Version;
import dev.curia.replication.model.Limits;
import dev.curia.replication.model.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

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

  public Context(Settings settings, Platform platform, long identity, int machineVersion) {
    this(
        settings,
        platform,
        identity,
        platform.random().nextLong(1, Long.MAX_VALUE),
        settings.release() == 1 ? Version.FIRST : new Version(settings.release(), machineVersion),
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
