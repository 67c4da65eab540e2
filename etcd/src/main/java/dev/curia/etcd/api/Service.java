package dev.curia.etcd.api;

import com.google.protobuf.Message;

/** What a transport hands its calls to. */
public interface Service {
  <Q extends Message> Handler<Q> open(Method<Q, ?> method, Call call);
}
