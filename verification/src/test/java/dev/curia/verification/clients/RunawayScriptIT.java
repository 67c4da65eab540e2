package dev.curia.verification.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.verification.cluster.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/**
 * Scripts that never end by themselves. Each counts its rounds in a key, to show where it ended.
 */
class RunawayScriptIT extends OnThreeReplicas {
  private static final String ENDLESS =
      """
      while true do pcall(function()
        for i = 1, math.random(1000, 2000) do end
        redis.call('hincrby', KEYS[1], 'endless', 1)
      end) end\
      """;

  private static final String HUNGRY =
      """
      local hoard = {}
      while true do pcall(function()
        hoard[{}] = ('x'):rep(math.random(1e5))
        redis.call('hincrby', KEYS[1], 'hungry', 1)
      end) end\
      """;

  @Test
  void theyEndAtTheSamePlaceOnEveryReplicaAndAfterARestart() {
    assertRunsOutOf("steps", ENDLESS, cluster.server(0));
    assertRunsOutOf("bytes of memory", HUNGRY, cluster.server(1));
    List<Map<String, String>> rounds = atEachReplica(RunawayScriptIT::rounds);
    assertThat(rounds.get(0)).containsOnlyKeys("endless", "hungry");
    assertThat(rounds).containsOnly(rounds.get(0));

    cluster.servers().forEach(Server::kill);
    cluster.start();
    assertThat(atEachReplica(RunawayScriptIT::rounds)).isEqualTo(rounds);
  }

  private static void assertRunsOutOf(String resource, String script, Server server) {
    try (Jedis jedis = server.connect()) {
      assertThatThrownBy(() -> jedis.eval(script, 1, "rounds"))
          .hasMessageMatching("ERR Script exceeded the limit of \\d+ " + resource + ".*");
    }
  }

  private static Map<String, String> rounds(Server server) {
    try (Jedis jedis = server.awaitServing().connect()) {
      return jedis.hgetAll("rounds");
    }
  }
}
