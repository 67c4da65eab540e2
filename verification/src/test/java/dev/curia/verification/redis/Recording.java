package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Requests with the replies that Redis gave, as text after the date of the recording. A line has a
 * request's words and then the parts of its reply, all URL-encoded. An empty line ends a pipeline.
 */
final class Recording {
  static final Path FOLDER =
      Path.of(System.getProperty("curia.root"), "verification/src/test/resources/replies");

  record Pipeline(List<List<String>> requests, List<RespValue> replies) {}

  private Recording() {}

  static void write(Path file, List<Pipeline> pipelines) throws IOException {
    StringBuilder text = new StringBuilder(Instant.now() + "\n\n");
    for (Pipeline pipeline : pipelines) {
      for (int i = 0; i < pipeline.requests.size(); i++) {
        pipeline.requests.get(i).forEach(word -> text.append(escaped(word)).append(' '));
        text.append("=>").append(words(pipeline.replies.get(i))).append('\n');
      }
      text.append('\n');
    }
    Files.writeString(file, text.toString().strip() + "\n");
  }

  private static String escaped(String word) {
    return URLEncoder.encode(word, ISO_8859_1);
  }

  private static String words(RespValue reply) {
    return " "
        + reply.type()
        + escaped(reply.text())
        + reply.elements().stream().map(Recording::words).collect(Collectors.joining());
  }

  static Duration age(Path file) throws IOException {
    return Duration.between(Instant.parse(Files.readAllLines(file).getFirst()), Instant.now());
  }

  static List<Pipeline> read(Path file) throws IOException {
    List<Pipeline> pipelines = new ArrayList<>();
    for (String paragraph : Files.readString(file).split("\n\n", 2)[1].split("\n\n", -1)) {
      List<String[]> lines = paragraph.lines().map(line -> line.split(" => ", 2)).toList();
      pipelines.add(
          new Pipeline(
              lines.stream()
                  .map(line ->
                      Stream.of(line[0].split(" ", -1))
                          .map(word -> URLDecoder.decode(word, ISO_8859_1))
                          .toList())
                  .toList(),
              lines.stream()
                  .map(line -> reply(List.of(line[1].split(" ", -1)).iterator()))
                  .toList()));
    }
    return pipelines;
  }

  private static RespValue reply(Iterator<String> words) {
    String word = words.next();
    char type = word.charAt(0);
    String text = URLDecoder.decode(word.substring(1), ISO_8859_1);
    int count = "*~>%".indexOf(type) < 0 ? 0 : Integer.parseInt(text) * (type == '%' ? 2 : 1);
    return new RespValue(type, text, Stream.generate(() -> reply(words)).limit(count).toList());
  }
}
