package dev.curia.benchmarks;

import java.util.List;

/** What a request does. */
public enum Operation {
  WRITE('w'),
  /** A write that a library peer may pack into one log entry with others. */
  BATCHED_WRITE('W'),
  /** A linearizable read. */
  READ('r'),
  BATCHED_READ('R'),
  /** A key's first write. */
  CREATE('c'),
  /** A write that is sent whether or not there is a leader. */
  PROBE('p');

  /** The most requests that share one log entry. */
  public static final int MAX_BATCH = 256;

  private static final List<Operation> ALL = List.of(values());

  /** Its name in a step, and on the way to a {@link Front}. */
  final char letter;

  Operation(char letter) {
    this.letter = letter;
  }

  static Operation of(int letter) {
    for (Operation operation : ALL) {
      if (operation.letter == letter) {
        return operation;
      }
    }
    throw new IllegalArgumentException("no operation is called " + (char) letter);
  }

  public boolean reads() {
    return this == READ || this == BATCHED_READ;
  }
}
