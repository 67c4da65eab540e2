/** What Curia's servers have in common. */
module dev.curia.server {
  requires dev.curia.base;
  requires io.netty.common;
  requires jdk.management;
  requires jdk.net;
  requires org.slf4j;
  requires transitive dev.curia.replication;
  requires transitive io.netty.handler;

  exports dev.curia.server;
  exports dev.curia.server.admin;
  exports dev.curia.server.port;
}
