package dev.curia.cli;

import dev.curia.cli.lock.LockCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point of the {@code curia} command. */
@Command(
    name = "curia",
    description = "Consensus with no leader.",
    mixinStandardHelpOptions = true,
    subcommands = {LockCommand.class},
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class)
public final class Main {
  private Main() {}

  /** Runs one subcommand and exits with its status. */
  public static void main(String[] args) {
    System.exit(new CommandLine(new Main()).setExpandAtFiles(false).execute(args));
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"curia " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
