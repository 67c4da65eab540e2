package dev.curia.cli.options;

import dev.curia.base.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Fills in the options that the command line left out: from {@code CURIA_*} variables, or else from
 * the configuration file. Either may hold options of other commands. Paths in the file count from
 * its own folder.
 */
public final class Defaults implements IDefaultValueProvider {
  private static final String PREFIX = "CURIA_";

  /** Variables that are no options. */
  private static final Set<String> OTHERS =
      Set.of("password", "java-opts", "lock-name", "lock-token");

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
    environment.forEach((name, value) -> {
      if (name.startsWith(PREFIX) && !value.isBlank()) {
        variables.put(normal(name.substring(PREFIX.length())), Values.unquoted(value.strip()));
      }
    });
    // Kubernetes sets this one for a Service that is named curia.
    if (variables.getOrDefault("port", "").contains("://")) {
      variables.remove("port");
    }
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
    String written = file.get(name);
    Path path = configFile();
    if (written != null && path != null && option.type() == Path.class) {
      written =
          written.equals("-") ? written : path.resolveSibling(Values.path(written)).toString();
    }
    return variables.getOrDefault(name, written);
  }

  /** Other programs set variables with our prefix too, so only a near miss gets a word. */
  private void checkVariables(CommandSpec command) {
    for (String name : variables.keySet()) {
      if (!OTHERS.contains(name) && !name.startsWith("lock-run-") && !isOption(name, command)) {
        String meant = Spelling.meant(name, Stream.concat(allNames().stream(), OTHERS.stream()));
        // Two slips make a short word another: CURIA_HOME is no mistake for CURIA_HOST.
        if (meant != null
            && (meant.length() > 2 * Spelling.MAX_SLIPS || Spelling.distance(name, meant) == 1)) {
          System.err.println(
              "curia: "
                  + Text.printable(variable(name))
                  + " is no option, and is ignored. Did you mean "
                  + variable(meant)
                  + "?");
        }
      }
    }
  }

  private @Nullable Path configFile() {
    Path given = configOption.get();
    String named = variables.get("config");
    return given != null || named == null ? given : Values.path(named);
  }

  private Map<String, String> readFile(CommandSpec command) {
    Map<String, String> options = new HashMap<>();
    Path path = configFile();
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
      String meant = Spelling.meant(name, allNames().stream());
      return "'%s' is not an option.%s"
          .formatted(parts[0], meant == null ? "" : " Did you mean '" + meant + "'?");
    }
    boolean bare = parts.length == 1 || (parts[1].startsWith("#") && !line.contains("="));
    String value = bare ? bareValue(name, command) : valueOf(parts[1]);
    if (value.isEmpty()) {
      return "'" + parts[0] + "' has no value";
    }
    return options.put(name, value) == null ? null : "'" + parts[0] + "' is set twice";
  }

  /** A name alone turns a switch on. */
  private static String bareValue(String name, CommandSpec command) {
    OptionSpec option = command.optionsMap().get("--" + name);
    return option == null || option.typeInfo().isBoolean() ? "true" : "";
  }

  /** Drops quotes, and a comment that follows the value. */
  private static String valueOf(String text) {
    Matcher quoted = Pattern.compile("([\"'])(.*?)\\1(\\s+#.*)?").matcher(text);
    return quoted.matches() ? quoted.group(2) : text.replaceFirst("(^|\\s+)#.*", "");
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
