package dev.curia.cli.bench;

import dev.curia.cli.terminal.Progress;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** The keys of one run, which no one else uses, and which of them may exist. */
final class RunKeys {
  static final String FAMILY = "curia-bench:";

  private final String prefix =
      FAMILY + HexFormat.of().toHexDigits(new SecureRandom().nextInt()) + ":";
  private final int count;
  private final int digits;
  private final double hotShare;
  private final BitSet used = new BitSet();
  private final SplittableRandom random = new SplittableRandom();

  RunKeys(Load load) {
    count = load.keys();
    digits = Integer.toString(count - 1).length();
    hotShare = load.hotPercent() / 100;
  }

  String prefix() {
    return prefix;
  }

  /** A key's name, with this mark in the place of each digit. */
  String pattern(char mark) {
    return prefix + String.valueOf(mark).repeat(digits);
  }

  /** The key of the next operation: the hot one, or any. */
  int next() {
    return use(hotShare > 0 && random.nextDouble() < hotShare ? 0 : random.nextInt(count));
  }

  int any() {
    return use(random.nextInt(count));
  }

  private int use(int key) {
    used.set(key);
    return key;
  }

  String name(int key) {
    String number = Integer.toString(key);
    return prefix + "0".repeat(digits - number.length()) + number;
  }

  /** Does one request for these keys. */
  interface Batch {
    void send(List<String> names) throws IOException;
  }

  /** Has every key written, so many at a time. */
  void fill(int atOnce, BooleanSupplier stopped, Batch write) throws IOException {
    try (Progress progress = new Progress("Filling", count)) {
      for (int key = 0; key < count && !stopped.getAsBoolean(); progress.show(key, "")) {
        List<String> names = new ArrayList<>();
        for (int end = Math.min(count, key + atOnce); key < end; key++) {
          names.add(name(use(key)));
        }
        write.send(names);
      }
    }
  }

  void remove(int atOnce, Batch delete) throws IOException {
    try (Progress progress = new Progress("Removing", count)) {
      for (int key = used.nextSetBit(0); key >= 0; progress.show(key < 0 ? count : key, "")) {
        List<String> names = new ArrayList<>();
        for (; key >= 0 && names.size() < atOnce; key = used.nextSetBit(key + 1)) {
          names.add(name(key));
        }
        delete.send(names);
      }
    }
  }
}
