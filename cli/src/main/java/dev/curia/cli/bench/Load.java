package dev.curia.cli.bench;

/**
 * What to ask of the cluster.
 *
 * @param inFlight the most operations that wait for an answer, over all connections
 * @param rate operations to start each second, or 0 to start one whenever one ends
 * @param hotPercent the share of operations that use the first key
 */
record Load(
    Workload workload,
    int connections,
    int inFlight,
    long rate,
    int keys,
    int valueBytes,
    double hotPercent,
    double warmUpSeconds,
    double seconds) {

  boolean isOpenLoop() {
    return rate > 0;
  }

  /** One connection's share of the operations in flight. */
  int window(int connection) {
    return (inFlight + connections - 1 - connection) / connections;
  }
}
