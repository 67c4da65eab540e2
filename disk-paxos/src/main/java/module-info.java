/** Consensus and locks through shared disks or S3. */
module dev.curia.diskpaxos {
  requires dev.curia.base;
  requires jdk.unsupported;
  requires static transitive org.jspecify;
  requires static software.amazon.awssdk.auth;
  requires static software.amazon.awssdk.awscore;
  requires static software.amazon.awssdk.core;
  requires static software.amazon.awssdk.http;
  requires static software.amazon.awssdk.http.urlconnection;
  requires static software.amazon.awssdk.regions;
  requires static software.amazon.awssdk.services.s3;
  requires static software.amazon.awssdk.utils;

  exports dev.curia.diskpaxos;
}
