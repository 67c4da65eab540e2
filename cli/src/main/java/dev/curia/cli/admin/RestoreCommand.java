package dev.curia.cli.admin;

import dev.curia.cli.terminal.Progress;
import dev.curia.replication.Replica;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code curia restore} command. */
@Command(
    name = "restore",
    description =
        "Prepare a blank directory from a backup. Do so for each replica of a new cluster.")
@SuppressWarnings("NullAway.Init") // picocli sets what is required.
public final class RestoreCommand implements Callable<Integer> {
  @Option(names = "--data", required = true, paramLabel = "DIR", description = "The directory.")
  private Path data;

  @Parameters(paramLabel = "FILE", description = "A file from 'curia backup'.")
  private Path file;

  @Override
  public Integer call() throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(file + " is a directory, not a backup");
    }
    try (InputStream in = Progress.of("Restoring", Files.newInputStream(file), Files.size(file))) {
      Replica.restore(in, data);
    }
    System.out.printf(
        """
        Restored %s into %s. Restore the same file for every other replica, then start them all.
        Warning: counters and fencing tokens go back to the time of the backup.
        """,
        file, data);
    return 0;
  }
}
