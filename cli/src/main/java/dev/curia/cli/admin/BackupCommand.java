package dev.curia.cli.admin;

import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.client.Session;
import dev.curia.cli.options.Sizes;
import dev.curia.cli.terminal.Progress;
import dev.curia.redis.RedisServer;
import dev.curia.replication.Backup;
import dev.curia.replication.machine.Status;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
  /** The replica writes its whole state down before it sends the first byte. */
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  private static final int PIECE_BYTES = 1 << 20;
  private static final int SYNC_BYTES = 4 << 20;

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

  @Parameters(paramLabel = "FILE", description = "Replaced only once the new backup is whole.")
  private Path file;

  @Override
  public Integer call() throws IOException {
    Path survivor = survivor();
    Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
    if (!Files.isDirectory(folder) || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw new IOException(file + " must name a file in a directory that exists");
    }
    Path draft = Files.createTempFile(folder, ".curia-backup", ".tmp");
    draft.toFile().deleteOnExit();
    String caveat = "";
    // A force covers only what was written after its channel was opened.
    try (FileChannel written = FileChannel.open(draft);
        FileChannel directory = FileChannel.open(folder)) {
      try (OutputStream out = new BackupOutput(Files.newOutputStream(draft), written, file)) {
        if (survivor == null) {
          download(out);
        } else {
          caveat = salvage(survivor, out);
        }
      }
      written.force(true);
      Backup.verify(Channels.newInputStream(written));
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      directory.force(true);
    }
    System.out.println("Wrote " + file + " (" + Sizes.format(Files.size(file)) + ")." + caveat);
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
    try (Session session = client.connect(PATIENCE)) {
      long left = session.call("CURIA", "BACKUP");
      try (InputStream in = Progress.of("Backing up", session.input(), left)) {
        byte[] piece = new byte[PIECE_BYTES];
        while (left > 0) {
          int count = in.read(piece, 0, (int) Math.min(left, piece.length));
          if (count < 0) {
            throw new IOException("the replica closed the connection before the backup was whole");
          }
          out.write(piece, 0, count);
          left -= count;
        }
      }
    }
  }

  private String salvage(Path survivor, OutputStream file) throws IOException {
    try (OutputStream out = Progress.of("Reading", file)) {
      Status.Figures held = RedisServer.salvage(survivor, out, skipped.toArray(String[]::new));
      return """

      It holds what this replica had run. Acknowledged writes may be missing: those that it had
      not yet heard of, and any in the %d batches that it knew of but could not run.\
      """
          .formatted(held.backlog());
    }
  }

  /**
   * Syncs as it goes. A replica may share the disk, and its log would wait behind one sync of the
   * whole file. A full disk is reported with its file.
   */
  private static final class BackupOutput extends FilterOutputStream {
    private final FileChannel channel;
    private final Path file;
    private long unsynced;

    BackupOutput(OutputStream out, FileChannel channel, Path file) {
      super(out);
      this.channel = channel;
      this.file = file;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      try {
        out.write(bytes, offset, length);
        unsynced += length;
        if (unsynced >= SYNC_BYTES) {
          channel.force(false);
          unsynced = 0;
        }
      } catch (IOException e) {
        throw new IOException("cannot write " + file + ": " + e.getMessage(), e);
      }
    }
  }
}
