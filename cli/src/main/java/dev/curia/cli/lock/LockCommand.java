package dev.curia.cli.lock;

import dev.curia.diskpaxos.DiskStore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Stack;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code curia lock} command. */
@Command(
    name = "lock",
    description = "Run a command under a lock kept on shared disks or S3, with no server.",
    footer = "%nWithout a subcommand, 'run' is meant: curia lock NAME -- COMMAND...",
    exitCodeOnInvalidInput = StoreCommand.USAGE,
    preprocessor = LockCommand.RunByDefault.class,
    subcommands = {InitCommand.class, RunCommand.class, StatusCommand.class, RepairCommand.class})
public final class LockCommand {
  @Option(
      names = "--disks",
      paramLabel = "DISK,...",
      scope = ScopeType.INHERIT,
      description = "All the store's disks: paths or s3://BUCKET/PREFIX. Default: CURIA_DISKS.")
  private String disks = "";

  List<String> disks() {
    List<String> list = DiskStore.split(disks);
    if (list.isEmpty()) {
      throw new IllegalArgumentException("name the disks with --disks or CURIA_DISKS");
    }
    return list;
  }

  static final class RunByDefault implements IParameterPreprocessor {
    private static final Set<String> HELP = Set.of("-h", "--help", "-V", "--version");

    @Override
    @SuppressWarnings("JdkObsolete") // picocli's interface
    public boolean preprocess(
        Stack<String> args, CommandSpec lock, ArgSpec unused, Map<String, Object> info) {
      int next = args.size() - 1;
      while (next >= 0 && args.get(next).matches("--(disks|config)(=.*)?")) {
        next -= args.get(next).contains("=") ? 1 : 2;
      }
      if (next >= 0
          && !HELP.contains(args.get(next))
          && !lock.subcommands().containsKey(args.get(next))) {
        args.push("run");
      }
      return false;
    }
  }
}
