package dev.curia.cli.admin;

import dev.curia.base.Text;
import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.client.Session;
import dev.curia.cli.options.Api;
import dev.curia.cli.options.Sizes;
import dev.curia.cli.terminal.Progress;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.migration.EtcdImport;
import dev.curia.etcd.migration.Source;
import dev.curia.redis.migration.Import;
import dev.curia.replication.machine.Status;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code curia import} command. */
@Command(
    name = "import",
    description =
        "Copy the keys of an RDB file, or of a running Redis, Valkey or etcd, into the cluster.")
@SuppressWarnings("NullAway.Init") // picocli sets the parameter.
public final class ImportCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  @Mixin private ClientOptions client;
  @Mixin private SourceOptions reach;

  @Option(
      names = "--replace",
      description =
          "Import although the cluster has keys, over any of the same name. From etcd, it deletes them all first.")
  private boolean replaces;

  @Option(
      names = "--skip-unsupported",
      description = "Leave out what Curia cannot hold, and import the rest.")
  private boolean skips;

  @Parameters(
      paramLabel = "SOURCE",
      description =
          "An RDB file or pipe, - for standard input, or redis://[[USER]:PASSWORD@]HOST[:PORT], or rediss:// for TLS. For etcd, http:// or https://.")
  private String source;

  @Override
  public Integer call() throws IOException {
    Api api = SourceOptions.apiOf(source.strip());
    if (client.api() != api) {
      throw new IOException(
          "the cluster serves --api %s, and cannot take the data of %s"
              .formatted(
                  client.api(),
                  api == Api.ETCD ? "etcd" : "Redis; give etcd's http:// or https:// address"));
    }
    return api == Api.ETCD ? importEtcd() : importRedis();
  }

  private int importEtcd() throws IOException {
    try (EtcdClient target = client.connectEtcd(PATIENCE);
        EtcdClient etcd = reach.etcd(source.strip()).connect(PATIENCE)) {
      Source all = readSource(etcd);
      long keys;
      try (Progress progress = new Progress("Importing", all.keys)) {
        keys = EtcdImport.copy(all, target, replaces, done -> progress.show(done, ""));
      }
      System.out.printf(
          Locale.ROOT,
          "Imported %s and %s, as of revision %d. Users and roles are not copied.%n",
          Text.count(keys, "key"),
          Text.count(all.leases.size(), "lease"),
          all.revision);
      if (all.hasMoved()) {
        System.err.println(
            "Warning: the source has taken writes since. Stop its clients, and import again with --replace.");
      }
    }
    return 0;
  }

  private static Source readSource(EtcdClient etcd) throws IOException {
    try {
      return new Source(etcd);
    } catch (IOException e) {
      throw new IOException("cannot read the source: " + e.getMessage(), e);
    }
  }

  private int importRedis() throws IOException {
    Status status;
    try (Session session = client.connect(PATIENCE)) {
      status = session.status("CURIA", "MEMBERS");
      // Unlike the status, this fails without a quorum, and then waits for all that was written
      // before.
      session.call("DBSIZE");
      if (session.status("CURIA", "MEMBERS").keys() > 0 && !replaces) {
        throw new IOException(
            "the cluster already has keys; give --replace to import all the same");
      }
    }
    return importFile(rdbFile(), status.memory());
  }

  /** All is checked before anything is written, so what can be read only once is kept in a file. */
  private Path rdbFile() throws IOException {
    if (SourceOptions.isUrl(source.strip())) {
      Path copy = temporaryFile();
      RedisSource.download(reach.redis(source.strip()), copy);
      return copy;
    }
    Origin origin = new Origin(Path.of(source));
    try (InputStream in = origin.open(Origin.Format.RDB, "Reading")) {
      if (origin.isFile()) {
        return origin.path();
      }
      Path copy = temporaryFile();
      try (OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      return copy;
    }
  }

  private static Path temporaryFile() throws IOException {
    Path file = Files.createTempFile("curia-import", ".rdb");
    file.toFile().deleteOnExit();
    return file;
  }

  private int importFile(Path file, Status.Memory memory) throws IOException {

    long size = Files.size(file);
    try {
      Import.check(file);
    } catch (IOException e) {
      throw new IOException(
          "cannot import "
              + (SourceOptions.isUrl(source.strip()) ? "the source" : new Origin(Path.of(source)))
              + ": "
              + e.getMessage(),
          e);
    }
    Import plan = new Import(memory, System.currentTimeMillis());
    try (InputStream in = Progress.of("Checking", Files.newInputStream(file), size)) {
      check(plan.read(in, _ -> {}), memory);
    }
    try (Session session = client.connect(PATIENCE);
        InputStream in = Progress.of("Importing", Files.newInputStream(file), size)) {
      Upload upload = new Upload(session);
      Import.Contents stored = plan.read(in, upload);
      upload.finish();
      System.out.printf(
          Locale.ROOT,
          "Imported %s (about %s in memory).%n",
          Text.count(stored.keys(), "key"),
          Sizes.format(stored.bytes()));
    }
    return 0;
  }

  private void check(Import.Contents contents, Status.Memory memory) throws IOException {
    contents.reasons().forEach(reason -> System.err.println("Cannot import " + reason + "."));
    if (contents.refused() > contents.reasons().size()) {
      System.err.printf(
          Locale.ROOT, "Cannot import %,d more.%n", contents.refused() - contents.reasons().size());
    }
    // Keys that are replaced give their room back, which cannot be told beforehand.
    long free =
        memory.limitBytes() - memory.limitBytes() / 64 - (replaces ? 0 : memory.usedBytes());
    if (contents.refused() > 0 && !skips) {
      throw new IOException("nothing was imported; give --skip-unsupported to import the rest");
    } else if (contents.bytes() > free) {
      throw new IOException(
          "nothing was imported: the keys take about %s, and the cluster has room for %s; give every replica a larger heap"
              .formatted(Sizes.format(contents.bytes()), Sizes.format(free)));
    }
  }

  /** Sends one batch of requests while the cluster works on the one before. */
  private static final class Upload implements Import.Sink {
    private static final int BATCH_BYTES = 512 << 10;

    private final Session session;
    private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
    private int unsent;
    private int unanswered;

    Upload(Session session) {
      this.session = session;
    }

    @Override
    public void send(List<byte[]> request) throws IOException {
      batch.writeBytes(Session.encode(request));
      unsent++;
      if (batch.size() >= BATCH_BYTES) {
        flush();
      }
    }

    private void flush() throws IOException {
      try {
        session.send(batch.toByteArray());
        for (; unanswered > 0; unanswered--) {
          session.reply();
        }
      } catch (IOException e) {
        throw new IOException(
            "the import stopped part of the way: "
                + e.getMessage()
                + ". Run it again with --replace",
            e);
      }
      batch.reset();
      unanswered = unsent;
      unsent = 0;
    }

    void finish() throws IOException {
      flush();
      flush();
    }
  }
}
