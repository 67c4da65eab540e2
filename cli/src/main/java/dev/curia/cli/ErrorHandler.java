package dev.curia.cli;

import dev.curia.base.Failures;
import dev.curia.base.Text;
import dev.curia.cli.options.Spelling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Gives a user's mistake one line. Only a fault of Curia's own gets a stack trace. */
final class ErrorHandler implements IParameterExceptionHandler, IExecutionExceptionHandler {
  @Override
  public int handleParseException(ParameterException mistake, String[] args) {
    CommandLine command = mistake.getCommandLine();
    CommandSpec spec = command.getCommandSpec();
    // A misspelt option is often the cause of a missing one, which picocli reports first.
    List<String> unknown =
        mistake instanceof UnmatchedArgumentException unmatched
            ? unmatched.getUnmatched()
            : command.getUnmatchedArguments();
    if (unknown.isEmpty() && "Missing required subcommand".equals(mistake.getMessage())) {
      command.usage(command.getErr());
    } else {
      say(
          command,
          unknown.isEmpty() ? String.valueOf(mistake.getMessage()) : unknown(unknown.get(0), spec));
      command.getErr().println("Try '" + spec.qualifiedName() + " --help'.");
    }
    return spec.exitCodeOnInvalidInput();
  }

  private static String unknown(String word, CommandSpec spec) {
    // What follows an equals sign may be a secret.
    String name = word.replaceFirst("(?s)^(-[^=]*)=.*", "$1");
    Stream<String> known =
        name.startsWith("-") || spec.subcommands().isEmpty()
            ? spec.optionsMap().keySet().stream().filter(option -> option.startsWith("--"))
            : spec.subcommands().keySet().stream();
    String meant = name.equals("--password") ? "--password-file" : Spelling.meant(name, known);
    return "'%s' is not %s.%s"
        .formatted(
            name,
            name.startsWith("-")
                ? "an option"
                : spec.subcommands().isEmpty() ? "expected here" : "a command",
            meant == null ? "" : " Did you mean '" + meant + "'?");
  }

  @Override
  public int handleExecutionException(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    Exception cause = failure instanceof UncheckedIOException io ? io.getCause() : failure;
    if (cause instanceof FileSystemException file) {
      say(command, "cannot use " + file.getFile() + ": " + Failures.reason(file));
    } else if (cause instanceof IOException || cause instanceof IllegalArgumentException) {
      say(command, String.valueOf(cause.getMessage()));
    } else {
      throw failure;
    }
    return command.getCommandSpec().exitCodeOnExecutionException();
  }

  private static void say(CommandLine command, String message) {
    command.getErr().println("curia: " + Text.printable(message));
  }
}
