package dev.curia.cli.admin;

import dev.curia.cli.client.Admin;
import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.options.Sizes;
import dev.curia.cli.terminal.Json;
import dev.curia.cli.terminal.Table;
import dev.curia.replication.machine.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code curia status} command. */
@Command(
    name = "status",
    description = "Show every replica, and how many more failures the cluster can take.",
    exitCodeOnInvalidInput = 3,
    exitCodeOnExecutionException = 3,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:healthy",
      "1:serving, but something needs a person",
      "2:this replica does not serve, or does not answer",
      "3:wrong options"
    })
public final class StatusCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  @Mixin private ClientOptions client = new ClientOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  record Report(Verdict verdict, @Nullable Status status) {}

  @Override
  public Integer call() throws IOException {
    // A mistake in the options has an exit code of its own.
    client.check();
    Report report;
    try (Admin admin = client.admin(PATIENCE)) {
      Status status = admin.status();
      report = new Report(Verdict.of(status), status);
    } catch (IOException e) {
      report = new Report(Verdict.unavailable(String.valueOf(e.getMessage())), null);
    }
    if (json) {
      System.out.print(Json.of(report));
    } else {
      if (report.status() != null) {
        System.out.println(table(report.status()));
        memory(report.status().memory()).ifPresent(System.out::println);
      }
      System.out.println(report.verdict().summary());
      report.verdict().notes().forEach(System.out::println);
      if (report.status() != null && isUpgrading(report.status())) {
        System.out.printf(
            "The cluster is at version %d until every replica supports a later one.%n",
            report.status().version().curia());
      }
    }
    return report.verdict().level().exitCode;
  }

  /** Release 0.1.0 does not tell its limit. */
  private static Optional<String> memory(Status.Memory memory) {
    return Optional.of(memory)
        .filter(known -> known.limitBytes() < Status.Memory.UNLIMITED.limitBytes())
        .map(known ->
            "The data takes %s of its limit of %s%s."
                .formatted(
                    Sizes.format(known.usedBytes()),
                    Sizes.format(known.limitBytes()),
                    known.full() ? ", and writes have been refused in the last minute" : ""));
  }

  private static boolean isUpgrading(Status status) {
    return status.cluster() != 0
        && status.members().stream()
            .anyMatch(member -> member.supports().curia() > status.version().curia());
  }

  private static Table table(Status status) {
    Table table =
        new Table(
            "NAME",
            "ADDRESS",
            "STATE",
            "ROUND TRIP",
            "LAG",
            "CLOCK",
            "KEYS",
            "DATA",
            "FAST",
            "VERSION");
    for (Status.Member member : status.members()) {
      Status.Figures figures = member.figures();
      UnaryOperator<String> known = cell -> member.reachable() ? cell : "-";
      table.add(
          member.name(),
          member.address(),
          Verdict.stateOf(member),
          member.name().equals(status.name())
              ? "(asked)"
              : known.apply(format("%.2f ms", member.roundTripMicros() / 1e3)),
          known.apply(Long.toString(figures.backlog())),
          known.apply(format("%+.1f ms", member.clockErrorMicros() / 1e3)),
          known.apply(format("%,d", figures.keys())),
          known.apply(Sizes.format(figures.dataBytes())),
          known.apply(fastShare(figures.decisions())),
          known.apply(Integer.toString(member.supports().curia())));
    }
    return table;
  }

  private static String fastShare(Status.Decisions decisions) {
    long all = decisions.fast() + decisions.slow() + decisions.retried() + decisions.recovered();
    return all == 0 ? "-" : format("%.1f%%", 100.0 * decisions.fast() / all);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String pattern, Object value) {
    return String.format(Locale.ROOT, pattern, value);
  }
}
