package dev.curia.verification.redis;

import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Redis or Valkey server on a free loopback port, which keeps its files in a directory. */
public final class RealRedis implements AutoCloseable {
  /** The programs of Redis 6, 7.2 and 8 and of Valkey, as properties name them. */
  public static final String REDIS_6 = System.getProperty("curia.oldRedisServer", "redis-server");

  public static final String REDIS_7 = System.getProperty("curia.redisServer", "redis-server");

  public static final String REDIS_8 = System.getProperty("curia.newRedisServer", "redis-server");
  public static final String VALKEY = System.getProperty("curia.valkeyServer", "valkey-server");

  private final int port = Ports.free();
  private final Process process;

  /**
   * Starts it, and waits until it has loaded any {@code dump.rdb}. The high frequency lets blocked
   * pops time out promptly.
   */
  public RealRedis(String program, Path directory, String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                program, "--bind", "127.0.0.1", "--port", "" + port, "--save", "", "--hz", "500"));
    command.addAll(List.of(options));
    Path log = Files.createDirectories(directory).resolve("redis.log");
    process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Curia.patiently("the server that writes " + log)
        .until(() -> Files.readString(log).contains("Ready to accept") || !process.isAlive());
    if (!process.isAlive()) {
      throw new IOException(program + " has exited:\n" + Files.readString(log));
    }
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
