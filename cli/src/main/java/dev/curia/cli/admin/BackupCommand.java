package dev.curia.cli.admin;

import dev.curia.cli.client.Admin;
import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.client.Download;
import dev.curia.cli.options.Api;
import dev.curia.cli.terminal.Progress;
import dev.curia.etcd.EtcdServer;
import dev.curia.redis.RedisServer;
import dev.curia.replication.machine.Status;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** The {@code curia backup} command. */
@Command(
    name = "backup",
    description = "Write a consistent copy of a live cluster, or of one stopped replica.")
@SuppressWarnings("NullAway.Init") // picocli sets the parameter and the spec.
public final class BackupCommand implements Callable<Integer> {

  @Spec private CommandSpec spec;
  @Mixin private ClientOptions client;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "After a lost majority: read this stopped replica instead of a --server.")
  private @Nullable Path data;

  @Option(
      names = "--skip",
      paramLabel = "COMMAND",
      split = ",",
      description =
          "With --data: leave out a command that kills the replica, by the name in its log.")
  private List<String> skipped = new ArrayList<>();

  @Parameters(paramLabel = "FILE", description = Destination.HELP)
  private Path file;

  @Override
  public Integer call() throws IOException {
    Path survivor = survivor();
    String caveat = "";
    try (Destination copy = new Destination(file)) {
      try (OutputStream out = new CheckedBackup(copy.output())) {
        if (survivor == null) {
          download(out);
        } else {
          caveat = salvage(survivor, out);
        }
      }
      copy.commit();
      copy.remarks().println("Wrote " + copy.summary() + "." + caveat);
    }
    return 0;
  }

  /** A configuration that is shared with the server names both, and then means the live one. */
  private @Nullable Path survivor() {
    ParseResult typed = spec.commandLine().getParseResult();
    if (typed.hasMatchedOption("--data") && typed.hasMatchedOption("--server")) {
      throw new ParameterException(spec.commandLine(), "give --server or --data, not both");
    }
    return typed.hasMatchedOption("--data") ? data : null;
  }

  private void download(OutputStream out) throws IOException {
    try (Admin admin = client.admin(Download.PATIENCE)) {
      admin.backUp(out);
    }
  }

  private String salvage(Path survivor, OutputStream file) throws IOException {
    try (OutputStream out = Progress.of("Reading", file)) {
      String[] names = skipped.toArray(String[]::new);
      Status.Figures held =
          client.statedApi() == Api.ETCD
              ? EtcdServer.salvage(survivor, out, names)
              : RedisServer.salvage(survivor, out, names);
      return """

      It holds what this replica had run. Acknowledged writes may be missing: those that it had
      not yet heard of, and any in the %d batches that it knew of but could not run.\
      """
          .formatted(held.backlog());
    }
  }
}
