package dev.curia.verification.redis;

import dev.curia.verification.cluster.Curia;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A connection to a server on loopback, which sends nothing of its own accord. */
public final class RespClient implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;

  /** Connects. */
  public RespClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) Curia.PATIENCE.toMillis());
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** Sends one request and reads its reply. */
  public RespValue call(String... words) throws IOException {
    return pipeline(List.of(List.of(words))).get(0);
  }

  /** Sends the requests in one write, and reads a reply for each. */
  public List<RespValue> pipeline(List<List<String>> requests) throws IOException {
    send(requests);
    List<RespValue> replies = new ArrayList<>();
    while (replies.size() < requests.size()) {
      replies.add(read());
    }
    return replies;
  }

  /** Sends the requests in one write. */
  public void send(List<List<String>> requests) throws IOException {
    var bytes = new ByteArrayOutputStream();
    requests.forEach(request -> bytes.writeBytes(CommandGenerator.encode(request)));
    bytes.writeTo(socket.getOutputStream());
  }

  /** Reads one reply. */
  public RespValue read() throws IOException {
    return RespValue.read(in);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
