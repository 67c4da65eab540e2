package dev.curia.cli.bench;

import dev.curia.replication.config.Address;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The cluster that is measured, through one of its APIs. */
interface Target {
  Duration PATIENCE = Duration.ofSeconds(45);

  List<Address> addresses();

  /** Throws unless every server can be reached and serves. */
  void check() throws IOException;

  /** Readies the workload's requests, and if asked gives every key the value. */
  void prepare(
      Workload workload, RunKeys keys, String value, boolean fills, BooleanSupplier stopped)
      throws IOException;

  /**
   * Starts to connect the client to the server of this number, and completes its greeting in the
   * end.
   */
  void dial(int server, Client client, EventLoopGroup loop) throws IOException;

  void remove(RunKeys keys) throws IOException;
}
