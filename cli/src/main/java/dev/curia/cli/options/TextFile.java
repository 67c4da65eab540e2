package dev.curia.cli.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.base.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads files that people edit. */
public final class TextFile {
  private static final int MAX_BYTES = 1 << 20;

  private TextFile() {}

  /** The lines, without surrounding space or a byte order mark. */
  public static List<String> lines(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("it is over 1 MiB");
      }
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.replace("\uFEFF", "").lines().map(String::strip).toList();
    } catch (CharacterCodingException e) {
      throw new IOException("cannot read " + file + ": it is not UTF-8", e);
    } catch (IOException e) {
      throw new IOException("cannot read " + file + ": " + Failures.reason(e), e);
    }
  }
}
