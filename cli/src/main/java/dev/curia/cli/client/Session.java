package dev.curia.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.base.Text;
import dev.curia.replication.config.Address;
import dev.curia.replication.machine.Status;
import dev.curia.server.admin.StatusText;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One connection to a replica's client port, or to a Redis server. */
public final class Session implements Closeable {
  private static final int MAX_TEXT_BYTES = 1 << 16;

  private final Address address;
  private final Socket socket;
  private final InputStream in;
  private final String optionPrefix;

  Session(Address address, Socket socket, String optionPrefix) throws IOException {
    this.optionPrefix = optionPrefix;
    this.address = address;
    this.socket = socket;
    this.in = new BufferedInputStream(socket.getInputStream());
  }

  /** The request with these words, in RESP. */
  public static byte[] encode(String... words) {
    return encode(Stream.of(words).map(word -> word.getBytes(UTF_8)).toList());
  }

  /** The same, for any bytes. */
  public static byte[] encode(List<byte[]> words) {
    ByteArrayOutputStream request = new ByteArrayOutputStream();
    request.writeBytes(("*" + words.size() + "\r\n").getBytes(UTF_8));
    for (byte[] word : words) {
      request.writeBytes(("$" + word.length + "\r\n").getBytes(UTF_8));
      request.writeBytes(word);
      request.writeBytes(new byte[] {'\r', '\n'});
    }
    return request.toByteArray();
  }

  /** The server has answered with an error. */
  public static final class Refusal extends IOException {
    private static final long serialVersionUID = 1;

    Refusal(String text) {
      super(text);
    }
  }

  Session waiting(Duration patience) throws IOException {
    socket.setSoTimeout(Math.toIntExact(patience.toMillis()));
    return this;
  }

  /** Runs a command that answers with the status. */
  public Status status(String... words) throws IOException {
    return StatusText.parse(text(words));
  }

  /** Runs a command that answers with a short string. */
  public String text(String... words) throws IOException {
    int length = (int) Math.min(call(words), MAX_TEXT_BYTES);
    byte[] text = in.readNBytes(length);
    if (text.length < length || !readLine().isEmpty()) {
      throw new IOException(address + " sent a reply that is cut short or too long");
    }
    return new String(text, UTF_8);
  }

  /**
   * Runs a command. Gives its number, or the length of the string that {@link #input} then holds.
   */
  public long call(String... words) throws IOException {
    return call(encode(words));
  }

  long call(byte[] request) throws IOException {
    send(request);
    String line = firstLine();
    if (line.matches("[$:][0-9]{1,18}")) {
      return Long.parseLong(line.substring(1));
    } else if (line.equals("+OK") || line.equals("+PONG")) {
      return 0;
    }
    throw strange();
  }

  private IOException strange() {
    return new IOException(
        address + " is not a client port of Curia, or it needs " + optionPrefix + "tls-ca");
  }

  /** Sends requests, and does not wait for their replies. */
  public void send(byte[] requests) throws IOException {
    socket.getOutputStream().write(requests);
  }

  /** The first line of the next reply, unless that is an error. */
  public String firstLine() throws IOException {
    String line = readLine();
    if (line.startsWith("-NOAUTH")) {
      throw new IOException(address + " needs a password; give " + optionPrefix + "password-file");
    } else if (line.startsWith("-WRONGPASS")) {
      throw new IOException(address + " refused the password");
    } else if (line.startsWith("-")) {
      throw new Refusal(line.substring(1).replaceFirst("^ERR ", ""));
    }
    return line;
  }

  /**
   * The strings and numbers of the next reply, in order, however they are nested. A nil has none.
   */
  public List<byte[]> reply() throws IOException {
    List<byte[]> words = new ArrayList<>();
    for (long left = 1; left > 0; left--) {
      String line = firstLine();
      if (line.startsWith("+") || line.startsWith(":")) {
        words.add(line.substring(1).getBytes(UTF_8));
      } else if (!line.matches("[$*](-1|[0-9]{1,9})")) {
        throw strange();
      } else if (line.startsWith("*")) {
        left += Math.max(0, Integer.parseInt(line.substring(1)));
      } else if (!line.equals("$-1")) {
        words.add(in.readNBytes(Integer.parseInt(line.substring(1))));
        readLine();
      }
    }
    return words;
  }

  /** The bytes that the replica sends. */
  public InputStream input() {
    return in;
  }

  private String readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    try {
      for (int next = in.read(); next != '\n' && line.size() < MAX_TEXT_BYTES; next = in.read()) {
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
          "no answer from %s: %s; check that this is its --listen address, and if it needs %stls-ca"
              .formatted(address, e.getMessage(), optionPrefix),
          e);
    }
    return Text.printable(line.toString(UTF_8).strip());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
