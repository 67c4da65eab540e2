/** What Curia's other modules share. It has no API. */
@SuppressWarnings("module")
module dev.curia.base {
  requires static org.jspecify;

  exports dev.curia.base to
      dev.curia.diskpaxos,
      dev.curia.replication,
      dev.curia.testkit,
      dev.curia.server,
      dev.curia.lua,
      dev.curia.redis;
}
