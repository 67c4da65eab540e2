package dev.curia.verification.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.acl.Category;
import dev.curia.redis.client.Clients;
import dev.curia.verification.cluster.ProcessCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares three replicas with {@link RealRedis}. The property {@code curia.differentialSeeds} is
 * the number of runs, and {@code curia.recordReplies} writes the files of {@link
 * RecordedRepliesTest} anew.
 */
@Tag("patient")
class DifferentialIT {
  private static final int SEEDS = Integer.getInteger("curia.differentialSeeds", 30);
  private static final int REQUESTS_PER_SEED = 2000;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  @Test
  void randomRequestsGetTheRepliesThatRedisGives() throws IOException {
    try (var cluster = new ProcessCluster(directory, 3).start()) {
      compare(cluster, RealRedis.REDIS_7, "7.2", CommandGenerator::comparable, SEEDS);
      compare(cluster, RealRedis.REDIS_8, "8", CommandGenerator::newer, SEEDS / 5);
    }
  }

  @Test
  void commandsHaveTheCategoriesThatRedisGivesThem() throws IOException {
    Map<String, Set<String>> theirs = new TreeMap<>();
    try (var reference = new RealRedis(RealRedis.REDIS_7, directory);
        var redis = new RespClient(reference.port())) {
      for (Category category : Category.values()) {
        redis
            .call("acl", "cat", category.word())
            .elements()
            .forEach(name ->
                theirs.computeIfAbsent(name.text(), _ -> new TreeSet<>()).add(category.word()));
      }
    }
    assertThat(Clients.COMMANDS.commands())
        .filteredOn(
            command -> theirs.containsKey(command.name()) && !command.name().endsWith("|help"))
        .hasSizeGreaterThan(200)
        .allSatisfy(command ->
            assertThat(command.categories().stream().map(Category::word))
                .as(command.name())
                .containsExactlyInAnyOrderElementsOf(theirs.get(command.name())));
  }

  private void compare(
      ProcessCluster cluster,
      String program,
      String release,
      Function<Random, CommandGenerator> kind,
      int seeds)
      throws IOException {
    List<Recording.Pipeline> recorded = new ArrayList<>();
    try (var reference = new RealRedis(program, directory.resolve(release));
        var redis = new RespClient(reference.port())) {
      assertThat(redis.call("info", "server").text()).contains("redis_version:" + release + ".");
      for (int seed = 0; seed < seeds; seed++) {
        try (var curia = new RespClient(cluster.server(seed % 3).port())) {
          Comparison comparison = new Comparison(curia, Duration.ZERO);
          for (List<List<String>> pipeline : Comparison.pipelines(kind, seed, REQUESTS_PER_SEED)) {
            List<RespValue> replies = redis.pipeline(pipeline);
            comparison.check(pipeline, replies);
            recorded.addAll(
                seed < Math.max(1, seeds / 8)
                    ? List.of(new Recording.Pipeline(pipeline, replies))
                    : List.of());
          }
        }
      }
    }
    if (Boolean.getBoolean("curia.recordReplies")) {
      Recording.write(Recording.FOLDER.resolve("redis-" + release + ".txt"), recorded);
    }
  }
}
