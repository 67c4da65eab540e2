package dev.curia.verification.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replies of etcd 3.4, which {@link EtcdDifferentialIT} records. */
class RecordedEtcdTest {
  static final long SEED = 1;
  static final int ROUNDS = 30;
  static final Path FILE =
      Path.of(
          System.getProperty("curia.root"), "verification/src/test/resources/etcd-replies.txt.gz");

  @Test
  void curiaGivesThem(@TempDir Path directory) throws IOException {
    try (Embedded curia = new Embedded(directory)) {
      assertSame(EtcdTranscript.of(curia.connect(), SEED, ROUNDS), recorded());
    }
  }

  static List<String> recorded() throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(FILE))) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    }
  }

  static void assertSame(List<String> actual, List<String> expected) {
    for (int line = 0; line < Math.min(actual.size(), expected.size()); line++) {
      assertThat(actual.get(line)).as("line %d", line + 1).isEqualTo(expected.get(line));
    }
    assertThat(actual.size()).isEqualTo(expected.size());
  }
}
