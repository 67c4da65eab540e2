package dev.curia.etcd.api;

import com.google.protobuf.Message;

/**
 * The server's side of one call, whatever carries it. Once the call is over, it ignores everything.
 */
public interface Call {
  /** The token from a login, or empty. */
  String token();

  /** The common name in the client's certificate, or empty. */
  String certificateName();

  /** Whether the client would rather have an error than wait at a replica that has no quorum. */
  boolean needsQuorum();

  /** False while the client is slow to read. {@link Handler#drained} tells when that ends. */
  boolean isWritable();

  /** Charges the client's connection for memory that the call holds, or gives some back. */
  void hold(long bytes);

  void send(Message response);

  /** Ends the call well. */
  void end();

  void fail(EtcdException failure);

  default void reply(Message response) {
    send(response);
    end();
  }
}
