package dev.curia.verification.soak;

import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import dev.curia.verification.cluster.Workload;
import dev.curia.verification.history.Outcome;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisException;

record RedisTraffic(ProcessCluster cluster) implements Traffic {
  @Override
  public long round(BooleanSupplier strike) {
    try (var workload = new Workload(cluster, 6, Duration.ofMillis(20))) {
      while (strike.getAsBoolean()) {
        workload.awaitProgress(TRANSACTIONS_PER_STRIKE);
      }
      workload.verify();
      cluster.server(0).eventually(jedis -> jedis.del(workload.keys().toArray(String[]::new)));
      return workload.history().count(Outcome.OK);
    }
  }

  @Override
  public long burst(Server server, long first) {
    try (var jedis = server.connect();
        Pipeline pipeline = jedis.pipelined()) {
      for (int i = 0; i < WRITES_PER_BURST; i++) {
        pipeline.set("data:" + (first + i) % KEYS, VALUE);
      }
      return pipeline.syncAndReturnAll().stream().filter("OK"::equals).count();
    } catch (JedisException down) {
      return 0;
    }
  }
}
