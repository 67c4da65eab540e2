package dev.curia.replication.server;

/**
 * Receives the outcome of one request, once, on the replica's loop. It must not block.
 *
 * @param <T> the result
 */
public interface Completion<T> {
  /** The request ran. */
  void succeeded(T result);

  /**
   * The request failed: with {@code UnavailableException}, {@code UnknownOutcomeException} or
   * {@code CommandFailedException}, or with whatever a read's query threw.
   */
  void failed(RuntimeException failure);
}
