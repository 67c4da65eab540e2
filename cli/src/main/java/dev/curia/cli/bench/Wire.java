package dev.curia.cli.bench;

/** One connection, in either protocol. It tells its {@link Client} when a step ends. */
interface Wire {
  int steps();

  boolean needsOtherKey();

  /** Starts the operation's present step. */
  void send(Operation operation);

  void flush();

  /** The client then hears that it is lost, for this reason. */
  void close(String why);
}
