package dev.curia.cli.certs;

import dev.curia.cli.Cli;
import dev.curia.cli.Servers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ExpiryTest {
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aServerWithAnExpiredCertificateSaysSoAtItsStart(@TempDir Path directory) throws Exception {
    CertificateFolder folder = new CertificateFolder(directory);
    folder.writeAuthority(Authority.create());
    Authority authority = new Authority(folder.readAuthority());
    folder.writeReplica("a", authority.issue("a", List.of("localhost"), Duration.ofHours(-1)));

    Cli.run(
            "server",
            "--name=a",
            "--data=" + directory.resolve("data"),
            "--listen=" + Servers.freeAddress(),
            "--cluster=a=" + Servers.freeAddress(),
            "--tls-ca=" + directory.resolve("a/ca.pem"),
            "--tls-cert=" + directory.resolve("a/cert.pem"),
            "--tls-key=" + directory.resolve("a/key.pem"))
        .refuses("cert.pem is valid only from", "renew it");
  }
}
