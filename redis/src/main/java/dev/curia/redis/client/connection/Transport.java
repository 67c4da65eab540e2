package dev.curia.redis.client.connection;

/** One client's socket. None of its methods calls the connection back before it returns. */
public interface Transport {
  /** Queues a copy of the bytes. */
  void write(byte[] array, int offset, int length);

  /** Starts to send what is queued. */
  void flush();

  /**
   * The bytes that wait for the client to read them, which may be given as 0 while they are few.
   * When it returns to 0, the transport calls {@link Connection#drained}.
   */
  long backlogBytes();

  /** Starts or stops the calls of {@link Connection#received}. */
  void reading(boolean enabled);

  /** Closes the socket, either after what is queued or at once. */
  void close(boolean afterSending);

  /** The client's end, as {@code HOST:PORT}. */
  String remoteAddress();
}
