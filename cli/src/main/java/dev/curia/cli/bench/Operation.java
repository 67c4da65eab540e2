package dev.curia.cli.bench;

/** One operation in flight. Each of its steps waits for the one before. */
final class Operation {
  long startNanos;
  int key;
  int otherKey;
  int step;
  int repliesLeft;
}
