package dev.curia.cli;

import dev.curia.cli.admin.BackupCommand;
import dev.curia.cli.admin.ExportCommand;
import dev.curia.cli.admin.ImportCommand;
import dev.curia.cli.admin.MemberCommand;
import dev.curia.cli.admin.RestoreCommand;
import dev.curia.cli.admin.StatusCommand;
import dev.curia.cli.admin.VerifyCommand;
import dev.curia.cli.bench.BenchCommand;
import dev.curia.cli.certs.CertsCommand;
import dev.curia.cli.lock.LockCommand;
import dev.curia.cli.options.Defaults;
import dev.curia.cli.options.Values;
import dev.curia.cli.server.DevCommand;
import dev.curia.cli.server.ServerCommand;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of the {@code curia} command. */
@Command(
    name = "curia",
    description = "Consensus with no leader.",
    footer = "%nAny option can also be set as CURIA_OPTION_NAME, or in the --config file.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class)
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DevCommand.class,
          ServerCommand.class,
          CertsCommand.class,
          StatusCommand.class,
          VerifyCommand.class,
          MemberCommand.class,
          BackupCommand.class,
          RestoreCommand.class,
          ImportCommand.class,
          ExportCommand.class,
          BenchCommand.class,
          LockCommand.class);

  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "A file of 'option = value' lines.")
  private @Nullable Path config;

  private Main() {}

  /** Runs one subcommand and exits with its status. */
  public static void main(String[] args) {
    // picocli would load these packages for converters that no option needs.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    System.exit(commandLine(System.getenv(), args).execute(args));
  }

  /** Reading a command's annotations is slow, so only the one that is called is read. */
  static CommandLine commandLine(Map<String, String> environment, String... args) {
    List<Class<?>> called =
        COMMANDS.stream().filter(type -> args.length > 0 && isNamed(type, args[0])).toList();
    Main main = new Main();
    return Values.registerWith(assemble(main, called.isEmpty() ? COMMANDS : called))
        .setDefaultValueProvider(
            new Defaults(environment, () -> main.config, () -> assemble(new Main(), COMMANDS)))
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(new ErrorHandler())
        .setExecutionExceptionHandler(new ErrorHandler());
  }

  private static boolean isNamed(Class<?> type, String name) {
    return type.getSimpleName().equalsIgnoreCase(name + "Command");
  }

  private static CommandLine assemble(Main main, List<Class<?>> commands) {
    CommandLine line = new CommandLine(main);
    commands.forEach(line::addSubcommand);
    if (commands.size() > 1) {
      line.addSubcommand(new Completion());
      line.addSubcommand(CommandLine.HelpCommand.class);
    }
    return line;
  }

  @Command(name = "completion", description = "Print the completion script for bash and zsh.")
  static final class Completion implements Runnable {
    @Override
    public void run() {
      System.out.print(AutoComplete.bash("curia", assemble(new Main(), COMMANDS)));
    }
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"curia " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
