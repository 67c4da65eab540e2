package dev.curia.cli.options;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Fills in the options that the command line left out: from {@code CURIA_*} variables, or else from
 * the configuration file. Either may hold options of other commands.
 */
public final class Defaults implements IDefaultValueProvider {
  private static final String PREFIX = "CURIA_";

  /** Variables that are no options. */
  private static final Set<String> OTHERS =
      Set.of("password", "java-opts", "lock-name", "lock-token");

  /** Other programs set variables with our prefix too, so only a near miss counts as a slip. */
  private static final int MAX_SLIP = 2;

  private final Map<String, String> variables = new HashMap<>();
  private final Supplier<@Nullable Path> configOption;
  private final Supplier<CommandLine> allCommands;
  private @Nullable Map<String, String> file;
  private @Nullable Set<String> allNames;

  /** The file is asked for only once the command line has been read. */
  public Defaults(
      Map<String, String> environment,
      Supplier<@Nullable Path> configOption,
      Supplier<CommandLine> allCommands) {
    environment.forEach(
        (name, value) -> {
          if (name.startsWith(PREFIX) && !value.isBlank()) {
            variables.put(normal(name.substring(PREFIX.length())), value.strip());
          }
        });
    this.configOption = configOption;
    this.allCommands = allCommands;
  }

  @Override
  public @Nullable String defaultValue(ArgSpec argument) {
    if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
      return null;
    }
    if (file == null) {
      file = Map.of();
      checkVariables(option.command());
      file = readFile(option.command());
    }
    String name = normal(option.longestName());
    return variables.getOrDefault(name, file.get(name));
  }

  private void checkVariables(CommandSpec command) {
    for (String name : variables.keySet()) {
      if (!OTHERS.contains(name) && !isOption(name, command)) {
        String meant = nearest(name, OTHERS);
        if (distance(name, meant) <= Math.min(MAX_SLIP, meant.length() / 2)) {
          throw mistake(
              command, variable(name) + " is not an option. Did you mean " + variable(meant) + "?");
        }
      }
    }
  }

  private Map<String, String> readFile(CommandSpec command) {
    Path given = configOption.get();
    String named = variables.get("config");
    Map<String, String> options = new HashMap<>();
    Path path = given != null || named == null ? given : Path.of(named);
    if (path == null) {
      return options;
    }
    try {
      List<String> lines = TextFile.lines(path);
      for (int index = 0; index < lines.size(); index++) {
        String line = lines.get(index);
        String problem =
            line.isEmpty() || line.startsWith("#") ? null : add(line, options, command);
        if (problem != null) {
          throw mistake(command, path + ", line " + (index + 1) + ": " + problem);
        }
      }
    } catch (IOException e) {
      throw mistake(command, String.valueOf(e.getMessage()));
    }
    return options;
  }

  /** Reads one line, and gives what is wrong with it, if anything. */
  private @Nullable String add(String line, Map<String, String> options, CommandSpec command) {
    String[] parts = line.split("\\s*[=:]\\s*|\\s+", 2);
    String name = normal(parts[0]);
    if (!isOption(name, command)) {
      return "'%s' is not an option. Did you mean '%s'?"
          .formatted(parts[0], nearest(name, Set.of()));
    }
    String value = parts.length == 1 ? "true" : parts[1].replaceFirst("^([\"'])(.*)\\1$", "$2");
    if (value.isEmpty()) {
      return "'" + parts[0] + "' has no value";
    }
    return options.put(name, value) == null ? null : "'" + parts[0] + "' is set twice";
  }

  private boolean isOption(String name, CommandSpec command) {
    return command.optionsMap().containsKey("--" + name) || allNames().contains(name);
  }

  private Set<String> allNames() {
    if (allNames == null) {
      allNames = new TreeSet<>();
      collect(allCommands.get(), allNames);
    }
    return allNames;
  }

  private static void collect(CommandLine command, Set<String> names) {
    command.getCommandSpec().options().forEach(option -> names.add(normal(option.longestName())));
    command.getSubcommands().values().forEach(subcommand -> collect(subcommand, names));
  }

  private String nearest(String name, Set<String> others) {
    return Stream.concat(allNames().stream(), others.stream())
        .min(Comparator.comparingInt(known -> distance(name, known)))
        .orElseThrow();
  }

  private static int distance(String first, String second) {
    return LevenshteinDistance.getDefaultInstance().apply(first, second);
  }

  private static String normal(String name) {
    return name.toLowerCase(Locale.ROOT).replace('_', '-').replaceFirst("^--", "");
  }

  private static String variable(String name) {
    return PREFIX + name.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  private static ParameterException mistake(CommandSpec command, String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
