package dev.curia.verification.clients;

import static dev.curia.verification.cluster.Curia.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.cluster.Server;
import org.junit.jupiter.api.Test;

class JobsUnderKillsIT extends OnThreeReplicas {
  private static final int JOBS_PER_KILL = 3_000;

  @Test
  void noneOfTenThousandJobsIsLostWhileEachReplicaIsKilled() throws Exception {
    Program jobs = closedAtEnd(new Program(cluster, "node", "verification/src/test/node/jobs.mjs"));
    int allowed = 0;
    for (Server victim : cluster.servers().reversed()) {
      Server other = cluster.othersThan(victim).getFirst();
      allowed += JOBS_PER_KILL;
      allow(other, allowed);
      awaitCompleted(jobs, other, allowed - 2_000);
      victim.kill();
      awaitCompleted(jobs, other, allowed - 1_000);
      victim.start().awaitServing();
    }
    allow(cluster.server(0), Integer.MAX_VALUE);
    jobs.assertSucceeds();
    assertThat(cluster.curia("verify", "--server", cluster.server(0).address()).status()).isZero();
  }

  private static void allow(Server server, int jobs) {
    server.eventually(jedis -> jedis.set("allowed", String.valueOf(jobs)));
  }

  private static void awaitCompleted(Program jobs, Server server, long count) {
    patiently(count + " jobs")
        .until(() -> {
          jobs.assertRunning();
          return server.eventually(jedis -> jedis.zcard("bull:jobs:completed")) >= count;
        });
  }
}
