/** Replicates a keyed state machine with no leader. */
@SuppressWarnings("module")
module dev.curia.replication {
  requires dev.curia.base;
  requires dev.curia.diskpaxos;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires java.naming;
  requires org.slf4j;
  requires transitive io.netty.transport;
  requires static transitive org.jspecify;

  exports dev.curia.replication;
  exports dev.curia.replication.change;
  exports dev.curia.replication.codec;
  exports dev.curia.replication.config;
  exports dev.curia.replication.machine;
  exports dev.curia.replication.server;

  // The test kit runs a node in place of the real host.
  exports dev.curia.replication.host to
      dev.curia.testkit;
  exports dev.curia.replication.log to
      dev.curia.testkit;
  exports dev.curia.replication.model to
      dev.curia.testkit;
  exports dev.curia.replication.node to
      dev.curia.testkit;
  exports dev.curia.replication.platform to
      dev.curia.testkit;
}
