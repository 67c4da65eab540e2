package dev.curia.verification.clients;

import org.junit.jupiter.api.Test;

/** Runs the tests that are written in the clients' own languages. */
class NodeAndPythonClientsIT extends OnThreeReplicas {
  @Test
  void ioredisNodeRedisAndRedlock() throws Exception {
    closedAtEnd(new Program(cluster, "node", "verification/src/test/node/clients.test.mjs"))
        .assertSucceeds();
  }

  @Test
  void redisPy() throws Exception {
    closedAtEnd(
            new Program(cluster, Program.PYTHON, "verification/src/test/python/test_clients.py"))
        .assertSucceeds();
  }

  @Test
  void bullMqBullSocketIoAndACache() throws Exception {
    closedAtEnd(new Program(cluster, "node", "verification/src/test/node/applications.test.mjs"))
        .assertSucceeds();
  }

  @Test
  void rqAndCelery() throws Exception {
    closedAtEnd(new Program(cluster, Program.PYTHON, "verification/src/test/python/test_queues.py"))
        .assertSucceeds();
  }

  @Test
  void sidekiq() throws Exception {
    closedAtEnd(new Program(cluster, "ruby", "verification/src/test/ruby/sidekiq_jobs.rb"))
        .assertSucceeds();
  }
}
