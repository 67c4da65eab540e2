package dev.curia.cli.options;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Passwords come from a file or the environment, since others can see a command line. */
public final class PasswordOption {
  static final String VARIABLE = "CURIA_PASSWORD";

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description =
          "A file of passwords, one a line. A server takes any; a client sends the first. Or set "
              + VARIABLE
              + ".")
  private @Nullable Path file;

  /** The passwords, or none if neither source is given. */
  public List<String> read() throws IOException {
    if (file != null) {
      return read(file);
    }
    String variable = System.getenv(VARIABLE);
    if (variable != null && !Values.isText(variable)) {
      throw new IOException(VARIABLE + " is not UTF-8");
    }
    return variable == null ? List.of() : passwords(List.of(variable.strip()), VARIABLE);
  }

  /** Whether they come from a file, and not from a pipe or the variable. */
  public boolean canBeReadAgain() {
    return file != null && (Files.isRegularFile(file) || !Files.exists(file));
  }

  /** The passwords in a file, of which there must be one at least. */
  public static List<String> read(Path file) throws IOException {
    return passwords(TextFile.lines(file), file.toString());
  }

  private static List<String> passwords(List<String> lines, String source) throws IOException {
    List<String> passwords = lines.stream().filter(line -> !line.isEmpty()).toList();
    if (passwords.isEmpty()) {
      throw new IOException(source + " holds no password");
    }
    return passwords;
  }
}
