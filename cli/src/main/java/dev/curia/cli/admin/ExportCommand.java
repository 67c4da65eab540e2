package dev.curia.cli.admin;

import dev.curia.base.Text;
import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.client.Download;
import dev.curia.cli.client.Session;
import dev.curia.cli.options.Api;
import dev.curia.cli.terminal.Progress;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.migration.EtcdExport;
import dev.curia.etcd.migration.Source;
import dev.curia.redis.migration.Export;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** The {@code curia export} command. */
@Command(
    name = "export",
    description =
        "Write a consistent copy of the data as an RDB file for Redis or Valkey, or as a snapshot for etcd.")
@SuppressWarnings("NullAway.Init") // picocli sets the parameter.
public final class ExportCommand implements Callable<Integer> {
  @Mixin private ClientOptions client;

  @Option(
      names = "--for",
      paramLabel = "SERVER",
      converter = Targets.class,
      description =
          "redis-7.4 or valkey-9, whose files keep the deadlines of hash fields. Default: redis-7.2, which both load.")
  private Export.Target target = Export.Target.REDIS_7_2;

  @Parameters(paramLabel = "FILE", description = Destination.HELP)
  private Path file;

  static final class Targets implements ITypeConverter<Export.Target> {
    @Override
    public Export.Target convert(String text) {
      return Stream.of(Export.Target.values())
          .filter(one -> one.name().equalsIgnoreCase(text.strip().replaceAll("[-.]", "_")))
          .findAny()
          .orElseThrow(() -> new TypeConversionException("give redis-7.2, redis-7.4 or valkey-9"));
    }
  }

  @Override
  public Integer call() throws IOException {
    if (client.api() == Api.ETCD) {
      exportForEtcd();
    } else {
      exportForRedis();
    }
    return 0;
  }

  private void exportForEtcd() throws IOException {
    try (Destination copy = new Destination(file);
        EtcdClient etcd = client.connectEtcd(Download.PATIENCE)) {
      Source source = new Source(etcd);
      long keys;
      try (OutputStream out = copy.output();
          Progress progress = new Progress("Exporting", source.keys)) {
        keys = EtcdExport.write(source, out, done -> progress.show(done, ""));
      }
      finish(copy, keys);
    }
  }

  private static void finish(Destination copy, long keys) throws IOException {
    copy.commit();
    copy.remarks()
        .printf(Locale.ROOT, "Wrote %s to %s.%n", Text.count(keys, "key"), copy.summary());
  }

  private void exportForRedis() throws IOException {
    Export.Result result;
    try (Destination copy = new Destination(file)) {
      try (Session session = client.connect(Download.PATIENCE);
          InputStream backup = Download.open(session, "Exporting");
          OutputStream out = copy.output()) {
        result = Export.write(backup, out, target, System.currentTimeMillis());
      }
      finish(copy, result.keys());
    }
    if (result.strippedHashes() > 0) {
      System.err.printf(
          Locale.ROOT,
          "Warning: in %,d hashes, fields have lost their deadlines, which Redis 7.2 does not know. Keep them with --for redis-7.4 or --for valkey-9.%n",
          result.strippedHashes());
    }
  }
}
