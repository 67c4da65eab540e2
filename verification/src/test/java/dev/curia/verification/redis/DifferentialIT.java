package dev.curia.verification.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.Ports;
import dev.curia.verification.cluster.ProcessCluster;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares three replicas with Redis 7.2. The property {@code curia.redisServer} names that
 * program, and {@code curia.differentialSeeds} the number of runs.
 */
class DifferentialIT {
  private static final int SEEDS = Integer.getInteger("curia.differentialSeeds", 30);
  private static final int REQUESTS_PER_SEED = 2000;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  @Test
  void randomRequestsGetTheRepliesThatRedisGives() throws IOException {
    int port = Ports.free();
    Process reference = startRedis(port);
    try (var cluster = new ProcessCluster(directory, 3).start();
        var redis =
            Curia.patiently("Redis; see " + directory)
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> new RespClient(port), connected -> true)) {
      assertThat(redis.call("info", "server").text()).contains("redis_version:7.2.");
      for (int seed = 0; seed < SEEDS; seed++) {
        try (var curia = new RespClient(cluster.server(seed % 3).port())) {
          new Comparison(redis, curia).run(seed, REQUESTS_PER_SEED);
        }
      }
    } finally {
      reference.destroyForcibly().onExit().join();
    }
  }

  /** The high frequency lets blocked pops time out promptly. */
  private Process startRedis(int port) throws IOException {
    String program = System.getProperty("curia.redisServer", "redis-server");
    return new ProcessBuilder(
            program, "--bind", "127.0.0.1", "--port", "" + port, "--save", "", "--hz", "500")
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .redirectOutput(directory.resolve("redis.log").toFile())
        .start();
  }
}
