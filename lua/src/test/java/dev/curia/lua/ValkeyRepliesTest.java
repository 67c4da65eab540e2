package dev.curia.lua;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Scripts give the replies that were recorded from a real Valkey. */
class ValkeyRepliesTest {
  @TestFactory
  Stream<DynamicTest> recordedScripts() throws IOException {
    List<String> lines;
    try (InputStream file = getClass().getResourceAsStream("valkey-replies.txt")) {
      lines =
          new String(file.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> !line.isEmpty() && !line.startsWith("#"))
              .toList();
    }
    Scripts scripts = new Scripts();
    return IntStream.range(0, lines.size() / 2)
        .mapToObj(i -> {
          String script = lines.get(2 * i);
          String reply = lines.get(2 * i + 1).strip();
          return dynamicTest(
              script, () -> assertThat(scripts.run(script)).as(script).isEqualTo(reply));
        });
  }
}
