package dev.curia.cli.options;

import java.io.IOException;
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
    String variable = System.getenv(VARIABLE);
    if (file == null && variable == null) {
      return List.of();
    }
    List<String> lines = file == null ? List.of(variable.strip()) : TextFile.lines(file);
    List<String> passwords = lines.stream().filter(line -> !line.isEmpty()).toList();
    if (passwords.isEmpty()) {
      throw new IOException((file == null ? VARIABLE : file) + " holds no password");
    }
    return passwords;
  }
}
