package dev.curia.cli.admin;

import dev.curia.replication.Replica;
import java.io.IOException;
import java.io.InputStream;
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

  @Parameters(
      paramLabel = "FILE",
      description = "A file or pipe from 'curia backup', or - for standard input.")
  private Path file;

  @Override
  public Integer call() throws IOException {
    Origin backup = new Origin(file);
    try (InputStream in = backup.open(Origin.Format.BACKUP, "Restoring")) {
      Replica.restore(in, data);
    }
    System.out.printf(
        """
        Restored %s into %s. Restore the same file for every other replica, then start them all.
        Warning: counters and fencing tokens go back to the time of the backup.
        """,
        backup, data);
    return 0;
  }
}
