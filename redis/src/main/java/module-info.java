/** A Redis-protocol server on the replication library. */
module dev.curia.redis {
  requires com.github.snksoft.crc;
  requires com.ning.compress.lzf;
  requires dev.curia.base;
  requires dev.curia.lua;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires jdk.management;
  requires org.slf4j;
  requires transitive dev.curia.server;

  exports dev.curia.redis;
  exports dev.curia.redis.migration;
}
