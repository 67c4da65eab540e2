package dev.curia.redis.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RequestDecoderTest {
  private static final String TRICKY = "*$\r\n-019 \"'\\x\0\u00FF";

  /** The requests, and at the end the protocol error if there is one. */
  private static List<List<String>> decode(String bytes, IntSupplier pieceLength) {
    RequestDecoder decoder = new RequestDecoder();
    List<List<String>> requests = new ArrayList<>();
    byte[] array = bytes.getBytes(ISO_8859_1);
    try {
      for (int sent = 0, length; sent < array.length; sent += length) {
        length = Math.min(pieceLength.getAsInt(), array.length - sent);
        decoder.append(ByteBuffer.wrap(array, sent, length));
        for (Request request; (request = decoder.peek()) != null; decoder.consume()) {
          requests.add(IntStream.range(0, request.count()).mapToObj(request::text).toList());
        }
      }
    } catch (ProtocolException malformed) {
      requests.add(List.of(malformed.getMessage()));
    }
    return requests;
  }

  private static List<List<String>> decode(String bytes) {
    return decode(bytes, () -> Integer.MAX_VALUE);
  }

  private static List<List<String>> randomRequests(Random random) {
    List<List<String>> requests = new ArrayList<>();
    for (int i = random.nextInt(1, 8); i > 0; i--) {
      requests.add(IntStream.range(0, random.nextInt(1, 12)).mapToObj(j -> word(random)).toList());
    }
    return requests;
  }

  private static String word(Random random) {
    StringBuilder word = new StringBuilder();
    random
        .ints(random.nextInt(random.nextInt(10) == 0 ? 200 : 6), 0, TRICKY.length())
        .forEach(index -> word.append(TRICKY.charAt(index)));
    return word.toString();
  }

  private static StringBuilder encode(List<List<String>> requests, Random random) {
    StringBuilder bytes = new StringBuilder();
    for (List<String> request : requests) {
      if (random.nextInt(4) > 0) {
        bytes.append("*" + request.size() + "\r\n");
        request.forEach(word -> bytes.append("$" + word.length() + "\r\n" + word + "\r\n"));
        continue;
      }
      for (String word : request) {
        bytes.append(" \"");
        word.chars().forEach(letter -> bytes.append("\\x%02x".formatted(letter)));
        bytes.append('"');
      }
      bytes.append(random.nextBoolean() ? "\n" : "\r\n\r\n*0\r\n");
    }
    return bytes;
  }

  @Test
  void requestsComeOutAsTheyWentInHoweverTheyAreCut() {
    for (int seed = 0; seed < 1000; seed++) {
      Random random = new Random(seed);
      List<List<String>> requests = randomRequests(random);
      int longestPiece = 1 << random.nextInt(9);
      assertThat(
              decode(encode(requests, random).toString(), () -> 1 + random.nextInt(longestPiece)))
          .as("seed %d", seed)
          .isEqualTo(requests);
    }
  }

  @Test
  void damagedBytesGiveRequestsOrAProtocolErrorAndTheSameHoweverTheyAreCut() {
    int errors = 0;
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      StringBuilder bytes = encode(randomRequests(random), random);
      int place = random.nextInt(bytes.length());
      bytes.replace(place, place + random.nextInt(3), word(random));
      List<List<String>> whole = decode(bytes.toString());
      assertThat(decode(bytes.toString(), () -> 1 + random.nextInt(5)))
          .as("seed %d", seed)
          .isEqualTo(whole);
      errors += whole.toString().contains("Protocol error") ? 1 : 0;
    }
    assertThat(errors).isBetween(1000, 2900);
  }

  @Test
  void inlineRequestsAreQuotedAsInRedisCli() {
    assertThat(decode("  SET\t\"a b\\n\\x41\"  'it\\'s \\n' \"\"\r\n"))
        .containsExactly(List.of("SET", "a b\nA", "it's \\n", ""));
    assertThat(decode("get \"k\"x\n").toString()).contains("unbalanced quotes");
  }

  @Test
  void limitsAreRefusedBeforeTheBytesCome() {
    assertThat(decode("*1\r\n$" + Request.MAX_BYTES + "\r\n").toString()).contains("32 MiB");
    assertThat(decode("*" + (Request.MAX_ARGUMENTS + 1) + "\r\n").toString()).contains("multibulk");
    assertThat(decode("*" + "9".repeat(19)).toString()).contains("multibulk");
    assertThat(decode("x".repeat(RequestDecoder.MAX_INLINE_BYTES + 1)).toString())
        .contains("too big inline");
  }

  @Test
  void aPromiseOfManyBytesTakesNoMemory() {
    RequestDecoder decoder = new RequestDecoder();
    decoder.append(ByteBuffer.wrap("*2000000\r\n$30000000\r\n".getBytes(ISO_8859_1)));
    assertThat(decoder.peek()).isNull();
    assertThat(decoder.capacity()).isLessThan(100);
  }
}
