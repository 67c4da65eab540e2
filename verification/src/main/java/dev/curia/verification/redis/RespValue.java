package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * One reply in RESP2 or RESP3.
 *
 * @param type its first byte
 * @param text a string's bytes, or else the rest of its first line
 */
public record RespValue(char type, String text, List<RespValue> elements) {
  /** Reads one reply. */
  public static RespValue read(InputStream in) throws IOException {
    String line = readLine(in);
    char type = line.charAt(0);
    String text = line.substring(1);
    List<RespValue> elements = new ArrayList<>();
    if (text.equals("-1") && type != ':') {
      return new RespValue('_', String.valueOf(type), elements);
    }
    if ("$=".indexOf(type) >= 0) {
      text = new String(in.readNBytes(Integer.parseInt(text)), ISO_8859_1);
      readLine(in);
    } else if ("*~>%".indexOf(type) >= 0) {
      for (int left = Integer.parseInt(text) * (type == '%' ? 2 : 1); left > 0; left--) {
        elements.add(read(in));
      }
    }
    return new RespValue(type, text, elements);
  }

  private static String readLine(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("the server closed the connection");
      }
      line.append((char) next);
    }
    return line.substring(0, line.length() - 1);
  }

  /** Such as {@code +OK}, {@code :1} or {@code *2[$a, _$]}, where {@code _} starts a nil. */
  @Override
  public String toString() {
    return type + text + (elements.isEmpty() ? "" : elements.toString());
  }
}
