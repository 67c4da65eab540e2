package dev.curia.replication.node;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What every part of a node needs. The identity was drawn when the directory was blank. */
record Context(Settings settings, Platform platform, long identity, Set<String> warned) {
  private static final int MAX_WARNINGS = 256;

  Context(Settings settings, Platform platform, long identity) {
    this(settings, platform, identity, new HashSet<>());
  }

  String name() {
    return settings.name();
  }

  /** The names that this replica was started with, in order. */
  List<String> listed() {
    return List.copyOf(settings.addresses().keySet());
  }

  Limits limits() {
    return settings.limits();
  }

  long nowMicros() {
    return platform.clock().monotonicMicros();
  }

  void report(Event event, String text) {
    platform.observer().report(event, text);
  }

  /** Reports a warning, unless it was given before. */
  void warn(String text) {
    if (warned.size() == MAX_WARNINGS) {
      warned.clear();
    }
    if (warned.add(text)) {
      report(Event.WARNING, text);
    }
  }
}
