package dev.curia.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.redis.client.StatusText;
import dev.curia.replication.host.Address;
import dev.curia.replication.machine.Status;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;

/** One connection to a replica's client port, for commands that answer with one string. */
final class Session implements Closeable {
  private static final int MAX_LINE_BYTES = 1 << 16;

  private final Address address;
  private final Socket socket;
  private final InputStream in;

  Session(Address address, Socket socket, Duration patience) throws IOException {
    this.address = address;
    this.socket = socket;
    this.in = new BufferedInputStream(socket.getInputStream());
    socket.setSoTimeout(Math.toIntExact(patience.toMillis()));
  }

  /** Runs a command that answers with the status. */
  Status status(String... words) throws IOException {
    long length = call(words);
    return StatusText.parse(new String(in.readNBytes(Math.toIntExact(length)), UTF_8));
  }

  /** Runs a command, and gives the length of the string that {@link #input} then holds. */
  long call(String... words) throws IOException {
    StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
    for (String word : words) {
      request.append('$').append(word.getBytes(UTF_8).length).append("\r\n");
      request.append(word).append("\r\n");
    }
    socket.getOutputStream().write(request.toString().getBytes(UTF_8));
    String line = readLine();
    if (line.startsWith("-NOAUTH")) {
      throw new IOException(address + " needs a password; give --password-file");
    } else if (line.startsWith("-WRONGPASS")) {
      throw new IOException(address + " refused the password");
    } else if (line.startsWith("-")) {
      throw new IOException(line.substring(1).replaceFirst("^ERR ", ""));
    } else if (line.matches("\\$[0-9]{1,18}")) {
      return Long.parseLong(line.substring(1));
    } else if (line.equals("+OK")) {
      return 0;
    }
    throw new IOException(address + " is not a client port of Curia, or it needs --tls-ca");
  }

  InputStream input() {
    return in;
  }

  private String readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    try {
      for (int next = in.read(); next != '\n' && line.size() < MAX_LINE_BYTES; next = in.read()) {
        if (next < 0) {
          throw new EOFException("it closed the connection");
        }
        line.write(next);
      }
    } catch (SocketTimeoutException e) {
      throw new IOException(
          address + " did not answer in " + socket.getSoTimeout() / 1000 + " s", e);
    } catch (IOException e) {
      throw new IOException(
          "no answer from %s: %s; check that this is its --listen address, and if it needs --tls-ca"
              .formatted(address, e.getMessage()),
          e);
    }
    return line.toString(UTF_8).strip().replaceAll("\\p{Cc}", "?");
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
