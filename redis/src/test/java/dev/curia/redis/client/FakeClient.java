package dev.curia.redis.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.client.connection.Transport;
import java.nio.ByteBuffer;

/** A client in memory. It shows replies with a space for each line end. */
final class FakeClient implements Transport {
  final Connection connection;
  boolean closed;
  boolean reading = true;
  int flushes;

  private final FakeCluster cluster;
  private final StringBuilder unread = new StringBuilder();
  private boolean unflushed;

  FakeClient(FakeCluster cluster, Clients clients) {
    this.cluster = cluster;
    connection = clients.connect(this);
  }

  /** Sends inline requests together, and reads whatever has come. */
  String call(String... requests) {
    send(requests);
    return read();
  }

  void send(String... requests) {
    sendRaw(String.join("\r\n", requests) + "\r\n");
  }

  /** Sends one request as an array, which may be longer than an inline one. */
  String callWords(String... words) {
    StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
    for (String word : words) {
      request.append("$" + word.length() + "\r\n" + word + "\r\n");
    }
    sendRaw(request.toString());
    return read();
  }

  void sendRaw(String bytes) {
    connection.received(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1)));
    connection.proceed();
    cluster.settle();
  }

  String read() {
    String replies = unread.toString().replace("\r\n", " ").strip();
    unread.setLength(0);
    connection.drained();
    cluster.settle();
    return replies;
  }

  @Override
  public void write(byte[] array, int offset, int length) {
    unread.append(new String(array, offset, length, ISO_8859_1));
    unflushed = true;
  }

  @Override
  public void flush() {
    flushes += unflushed ? 1 : 0;
    unflushed = false;
  }

  @Override
  public long backlogBytes() {
    return unread.length();
  }

  @Override
  public void reading(boolean enabled) {
    reading = enabled;
  }

  @Override
  public void close(boolean afterSending) {
    closed = true;
  }

  @Override
  public String remoteAddress() {
    return "client:1";
  }
}
