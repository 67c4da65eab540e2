package dev.curia.verification.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.cluster.Ports;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Debian's redis-cli and redis-benchmark, unmodified. */
class RedisToolsIT extends OnThreeReplicas {
  /** Runs a line of shell, in which $A, $B and $C are the options that choose a replica. */
  private String shell(String line) throws IOException {
    String options =
        "A=\"-u redis://$CURIA_A\" B=\"-u redis://$CURIA_B\" C=\"-u redis://$CURIA_C\"; ";
    try (var program = new Program(cluster, "bash", "-ec", options + line)) {
      return program.assertSucceeds();
    }
  }

  @Test
  void redisCliWritesAtOneReplicaAndReadsAtAnother() throws IOException {
    assertThat(shell("redis-cli $A hset h f 1; redis-cli $C -3 --no-raw hgetall h"))
        .isEqualTo("1\n1# \"f\" => \"1\"\n");
  }

  @Test
  void redisCliLoadsScansAndSamplesKeys() throws IOException {
    assertThat(shell("seq -f 'set loaded:%g v' 5000 | redis-cli $A --pipe"))
        .contains("errors: 0, replies: 5000");
    assertThat(shell("redis-cli $B --scan --pattern 'loaded:*'").lines())
        .hasSize(5000)
        .doesNotHaveDuplicates();
    assertThat(shell("redis-cli $C --bigkeys; redis-cli $C --memkeys")).contains("Biggest string");
  }

  @Test
  void redisBenchmarkRunsAllItsTests() throws IOException {
    assertThat(shell("redis-benchmark $B -q -n 200 -c 10"))
        .contains("PING_INLINE", "ZPOPMIN", "LRANGE_600", "MSET")
        .doesNotContainIgnoringCase("error")
        .doesNotContain("WARNING");
  }

  @Test
  void benchmarksAtEveryReplicaLoseNoIncrement() throws IOException {
    String line =
        """
        for replica in "$A" "$B" "$C"; do redis-benchmark $replica -q -n 4000 -P 8 incr hot >/dev/null & done
        wait
        redis-cli $A get hot\
        """;
    assertThat(shell(line)).isEqualTo("12000\n");
  }

  @Test
  void redisExporterReadsAReplica() throws IOException {
    String address = HOST + ":" + Ports.free();
    closedAtEnd(
        new Program(
            cluster,
            "prometheus-redis-exporter",
            "-redis.addr=" + cluster.server(0).address(),
            "-web.listen-address=" + address));
    assertThat(
            shell(
                "redis-cli $A -n 5 set exported 1; curl -s --retry 30 --retry-connrefused --retry-delay 1 http://"
                    + address
                    + "/metrics"))
        .contains(
            "redis_up 1",
            "redis_db_keys{db=\"db5\"} 1",
            "redis_commands_total{cmd=\"set\"}",
            "redis_slowlog_length",
            "redis_memory_max_bytes",
            "redis_exporter_last_scrape_error{err=\"\"} 0");
  }
}
