package dev.curia.cli;

import dev.curia.redis.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Servers inside this JVM, on free loopback ports. */
public final class Servers {
  private Servers() {}

  public static String freeAddress() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + free.getLocalPort();
    }
  }

  public static RedisServer.Builder builder() {
    return RedisServer.builder(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  }

  /** Starts a cluster of one, and waits until it serves. */
  public static RedisServer alone(RedisServer.Builder builder, Path data) throws IOException {
    String members = "a=" + freeAddress();
    RedisServer server = builder.start(replica -> replica.cluster("a", members).open(data));
    server.replica().ready().orTimeout(60, TimeUnit.SECONDS).join();
    return server;
  }

  public static String address(RedisServer server) {
    return "127.0.0.1:" + server.address().getPort();
  }

  public static ConditionFactory patiently() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20));
  }
}
