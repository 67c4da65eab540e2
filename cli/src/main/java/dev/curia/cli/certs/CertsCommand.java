package dev.curia.cli.certs;

import dev.curia.cli.terminal.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code curia certs} command. */
@Command(
    name = "certs",
    description = "Make certificates for replicas, and the first time an authority to sign them.",
    sortOptions = false)
public final class CertsCommand implements Callable<Integer> {
  private static final int MAX_DAYS = 3650;

  @Parameters(
      arity = "1..*",
      paramLabel = "NAME[=HOST,...]",
      description =
          "A replica, and the names and addresses by which clients reach it. Loopback is always"
              + " included. A --cluster list will do.")
  private List<String> replicas = List.of();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the authority and the certificates are kept. Default: certs.")
  private Path directory = Path.of("certs");

  @Option(
      names = "--host",
      paramLabel = "HOST",
      split = ",",
      description = "One more host for all these replicas, such as a load balancer.")
  private List<String> commonHosts = List.of();

  @Option(names = "--days", paramLabel = "N", description = "How long they last. Default: 825.")
  private int days = 825;

  @Option(names = "--renew", description = "Replace certificates that exist, with new keys.")
  private boolean renew;

  @Override
  public Integer call() throws IOException {
    if (days < 1 || days > MAX_DAYS) {
      throw new IllegalArgumentException("--days must be from 1 to " + MAX_DAYS);
    }
    Map<String, Set<String>> hosts = Hosts.byReplica(replicas, commonHosts);
    CertificateFolder folder = new CertificateFolder(directory);
    for (String name : hosts.keySet()) {
      if (!renew && Files.exists(folder.of(name))) {
        throw new IOException(folder.of(name) + " exists; give --renew to replace its certificate");
      }
    }
    try {
      issue(folder, hosts);
    } catch (GeneralSecurityException e) {
      throw new IOException(
          "%s and %s are not one authority from 'curia certs': %s"
              .formatted(folder.authorityCertificate, folder.authorityKey, e.getMessage()),
          e);
    }
    return 0;
  }

  private void issue(CertificateFolder folder, Map<String, Set<String>> hosts)
      throws IOException, GeneralSecurityException {
    if (!folder.hasAuthority()) {
      if (renew) {
        throw new IOException(directory + " holds no authority; name its folder with --dir");
      }
      folder.writeAuthority(Authority.create());
      System.out.printf(
          "Made a new authority. Keep %s secret, and off the replicas.%n%n", folder.authorityKey);
    }
    Authority authority = new Authority(folder.readAuthority());
    Table table = new Table("FOLDER", "EXPIRES", "HOSTS");
    for (Map.Entry<String, Set<String>> replica : hosts.entrySet()) {
      String name = replica.getKey();
      folder.writeReplica(name, authority.issue(name, replica.getValue(), Duration.ofDays(days)));
      table.add(
          folder.of(name).toString(),
          LocalDate.now(ZoneOffset.UTC).plusDays(days).toString(),
          String.join(", ", replica.getValue()));
    }
    System.out.printf(
        """
        %s
        Copy each folder to its replica, and start that with
          --tls-ca ca.pem --tls-cert cert.pem --tls-key key.pem
        Clients need only %s.
        """,
        table, folder.authorityCertificate);
  }
}
