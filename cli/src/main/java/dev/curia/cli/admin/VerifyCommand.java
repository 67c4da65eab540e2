package dev.curia.cli.admin;

import dev.curia.cli.client.Admin;
import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.terminal.Table;
import dev.curia.replication.machine.Verification;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code curia verify} command. */
@Command(
    name = "verify",
    description = "Have the replicas compare digests of their data now.",
    exitCodeOnInvalidInput = 3,
    exitCodeOnExecutionException = 3,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:all replicas agree",
      "1:those that answered agree, but some did not",
      "2:replicas differ",
      "3:nothing was compared"
    })
public final class VerifyCommand implements Callable<Integer> {
  /** Each replica reads all its data, at a pace that spares its clients. */
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  @Mixin private ClientOptions client = new ClientOptions();

  @Override
  public Integer call() throws IOException {
    Verification result;
    try (Admin admin = client.admin(PATIENCE)) {
      result = admin.verify();
    }
    Table table = new Table("NAME", "DIGEST");
    result.digests().forEach((name, digest) -> table.add(name, HexFormat.of().toHexDigits(digest)));
    result.unheard().forEach(name -> table.add(name, "-"));
    System.out.println(table);
    System.out.println(summary(result));
    return result.agree() ? Math.min(1, result.unheard().size()) : 2;
  }

  private static String summary(Verification result) {
    if (!result.outvoted().isEmpty()) {
      return "The data of %s differs from the majority's. It is rebuilt, unless that was just tried."
          .formatted(String.join(" and ", result.outvoted()));
    } else if (!result.agree()) {
      return "The replicas differ, and no majority says which is right. See the runbook in the manual.";
    }
    return result.unheard().isEmpty()
        ? "All replicas agree."
        : "No digest came from %s. The others agree."
            .formatted(String.join(" and ", result.unheard()));
  }
}
