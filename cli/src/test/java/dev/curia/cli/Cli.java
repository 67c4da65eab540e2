package dev.curia.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.stream.Stream;

/** One run of the command inside this JVM: its exit status, and both its outputs together. */
public record Cli(int status, String output) {
  public static Cli run(Object... words) {
    return run(Map.of(), words);
  }

  public static Cli run(Map<String, String> environment, Object... words) {
    String[] args = Stream.of(words).map(Object::toString).toArray(String[]::new);
    PrintStream out = System.out;
    PrintStream err = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    System.setErr(System.out);
    try {
      int status = Main.commandLine(environment, args).execute(args);
      return new Cli(status, printed.toString(UTF_8));
    } finally {
      System.setOut(out);
      System.setErr(err);
    }
  }

  public String succeeds() {
    assertThat(status).as(output).isZero();
    return output;
  }

  /** It failed, named this cause, and showed no stack trace. */
  public Cli refuses(String... causes) {
    assertThat(status).as(output).isNotZero();
    assertThat(output).contains(causes).doesNotContain("\tat ", "Exception");
    return this;
  }
}
