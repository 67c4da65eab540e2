package dev.curia.server;

import dev.curia.replication.NettyLoop;
import dev.curia.replication.Replica;
import dev.curia.server.admin.Usage;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

/** A replica that serves clients, on the replica's own thread. */
public interface Server extends AutoCloseable {
  /** Names the cluster and the directory, which a server leaves to its caller. */
  interface Opener {
    /** Completes the description of the replica, and opens it. */
    Replica<?, ?, ?> open(Replica.Builder<?, ?, ?> builder) throws IOException;
  }

  /** Where it listens for clients. */
  InetSocketAddress address();

  /** The replica, to watch. Close the server, not the replica. */
  Replica<?, ?, ?> replica();

  /** How much it holds and has served. Call it on the replica's {@link NettyLoop}. */
  Usage usage();

  /** Reads the files for TLS again, for peers and clients that connect later. */
  void reloadTls() throws IOException;

  /**
   * Takes these passwords in place of those of {@link ServerBuilder#passwords}. Redis's clients
   * stay logged in.
   */
  void replacePasswords(List<String> accepted);

  /** Sends its clients elsewhere, answers the requests that it has, and closes the replica. */
  @Override
  void close();
}
