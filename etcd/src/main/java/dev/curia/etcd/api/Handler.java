package dev.curia.etcd.api;

/**
 * Hears what happens to one call. Any method may throw {@link EtcdException}, to fail it.
 *
 * @param <Q> a request
 */
public interface Handler<Q> {
  void request(Q request);

  /** The client will send no more requests, and still reads. */
  default void inputEnded() {}

  default void drained() {}

  /**
   * The call is over: cancelled by its client or with its connection, or else ended by the server.
   */
  default void closed(boolean cancelled) {}
}
