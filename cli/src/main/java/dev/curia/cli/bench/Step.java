package dev.curia.cli.bench;

import dev.curia.cli.client.Session;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayOutputStream;
import java.util.stream.IntStream;

/** Requests that are sent together. They are encoded once; only the keys' digits are rewritten. */
final class Step {
  /** These stand for the digits of an operation's two numbers. */
  static final char KEY = 1;

  static final char OTHER_KEY = 2;

  private final byte[] bytes;
  private final int replies;
  private final int[] keyDigits;
  private final int[] otherDigits;

  Step(byte[]... requests) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (byte[] request : requests) {
      joined.writeBytes(request);
    }
    bytes = joined.toByteArray();
    replies = requests.length;
    keyDigits = placesOf(KEY);
    otherDigits = placesOf(OTHER_KEY);
  }

  static Step of(String... words) {
    return new Step(Session.encode(words));
  }

  private int[] placesOf(char mark) {
    return IntStream.range(0, bytes.length).filter(place -> bytes[place] == mark).toArray();
  }

  int replies() {
    return replies;
  }

  boolean hasOtherKey() {
    return otherDigits.length > 0;
  }

  int size() {
    return bytes.length;
  }

  void write(ByteBuf out, int key, int otherKey) {
    spell(key, keyDigits);
    spell(otherKey, otherDigits);
    out.writeBytes(bytes);
  }

  private void spell(int number, int[] places) {
    for (int digit = places.length - 1; digit >= 0; digit--, number /= 10) {
      bytes[places[digit]] = (byte) ('0' + number % 10);
    }
  }
}
