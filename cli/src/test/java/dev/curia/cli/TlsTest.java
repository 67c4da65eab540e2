package dev.curia.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.redis.RedisServer;
import dev.curia.replication.Replica;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The files of {@code curia certs}, as the embedded library and the commands use them. */
@Timeout(120)
class TlsTest {
  @TempDir Path folder;
  private Path certs;

  private static final class Sum implements StateMachine<Long, Long, Long> {
    @Override
    public Keys keys(Long amount) {
      return Keys.writing("sum");
    }

    @Override
    public Long apply(Long amount, State<Long> state) {
      state.put("sum", state.getOrDefault("sum", 0L) + amount);
      return state.get("sum");
    }
  }

  @BeforeEach
  void makeCertificates() {
    certs = folder.resolve("certs");
    Cli.run("certs", "--dir", certs, "a").succeeds();
  }

  private Replica.Builder<Long, Long, Long> secured(Path authority, Path certificate, Path key)
      throws IOException {
    return Replica.builder(new Sum())
        .codecs(Codec.LONG, Codec.LONG, Codec.LONG)
        .tls(authority.resolve("ca.pem"), certificate.resolve("cert.pem"), key.resolve("key.pem"));
  }

  private Replica<Long, Long, Long> open(String name, String members) throws IOException {
    Path own = certs.resolve(name);
    return secured(own, own, own).cluster(name, members).open(folder.resolve("data-" + name));
  }

  @Test
  void aReplicaThatIsAddedLaterOrRenewedIsTrusted() throws IOException {
    String first = "a=" + Servers.freeAddress();
    String second = Servers.freeAddress().replace("127.0.0.1", "localhost");
    try (var a = open("a", first)) {
      assertThat(a.submit(1L).join()).isEqualTo(1);
      Cli.run("certs", "--dir", certs, "b").succeeds();
      a.addMember("b", second).join();
      try (var b = open("b", first + ",b=" + second)) {
        b.ready().join();
        assertThat(b.submit(2L).join()).isEqualTo(3);
      }

      String old = Files.readString(certs.resolve("b/key.pem"));
      Cli.run("certs", "--dir", certs, "b").refuses("give --renew");
      Cli.run("certs", "--dir", certs, "b", "--renew").succeeds();
      assertThat(certs.resolve("b/key.pem")).content().isNotEqualTo(old);
      try (var b = open("b", first + ",b=" + second)) {
        b.ready().join();
        assertThat(b.submit(4L).join()).isEqualTo(7);
      }
    }
  }

  @Test
  void filesThatDoNotBelongTogetherAreNamedAtTheStart() throws IOException {
    Path own = certs.resolve("a");
    Path foreign = folder.resolve("foreign/a");
    Cli.run("certs", "--dir", foreign.getParent(), "a").succeeds();

    assertThatThrownBy(() -> secured(own, own, foreign))
        .hasMessage("%s/key.pem is not the key of %s/cert.pem", foreign, own);
    assertThatThrownBy(() -> secured(foreign, own, own))
        .hasMessageContaining("is not signed by an authority in %s/ca.pem", foreign);
    assertThatThrownBy(() -> secured(own, own, folder)).hasMessageContaining("no such file");
    assertThatThrownBy(() -> secured(own, own, own).cluster("b", "b=127.0.0.1:1").open(folder))
        .hasMessage("this replica is 'b', but its certificate's common name is 'a'");
    Files.writeString(foreign.resolve("cert.pem"), "rubbish");
    assertThatThrownBy(() -> secured(own, foreign, own)).hasMessageContaining("no certificate");
  }

  @Test
  void commandsCheckTheServerAndLogIn() throws IOException {
    Path password = Files.writeString(folder.resolve("password"), "\r\n  pass word \r\n");
    Path wrong = Files.writeString(folder.resolve("wrong"), "password");
    Path foreign = folder.resolve("foreign");
    Cli.run("certs", "--dir", foreign, "a").succeeds();
    String trust = "--tls-ca=" + certs.resolve("ca.pem");
    var builder =
        Servers.builder()
            .passwords(List.of("pass word"))
            .tls(certs.resolve("a/cert.pem"), certs.resolve("a/key.pem"));
    try (RedisServer server = Servers.alone(builder, folder.resolve("data"))) {
      String at = "--server=" + Servers.address(server);
      String login = "--password-file=" + password;

      assertThat(Cli.run("status", at, trust, login).succeeds()).contains("Healthy");
      Cli.run("bench", at, trust, login, "--warm-up=0", "--seconds=0.1").succeeds();
      Cli.run("member", "list", at, trust).refuses("needs a password");
      Cli.run("backup", at, trust, folder.resolve("copy")).refuses("needs a password");
      Cli.run("status", at, trust, "--password-file", wrong).refuses("refused the password");
      Cli.run("status", at, login).refuses("--tls-ca");
      Cli.run("status", at, login, "--tls-ca", foreign.resolve("ca.pem"))
          .refuses("its certificate is not from an authority in --tls-ca");
    }
  }

  @Test
  void certificatesNameTheirHostsAndKeysArePrivate() throws Exception {
    Cli.run("certs", "--dir", certs, "--host=LB", "b=One.test:7379,[fd00::2]:1, c=*.c.test", "d,e")
        .succeeds();

    try (InputStream in = Files.newInputStream(certs.resolve("b/cert.pem"))) {
      var issued =
          (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
      assertThat(issued.getSubjectAlternativeNames())
          .map(name -> name.get(1).toString())
          .containsExactly(
              "one.test", "fd00:0:0:0:0:0:0:2", "lb", "localhost", "127.0.0.1", "0:0:0:0:0:0:0:1");
    }
    for (String key : List.of("ca.key", "b/key.pem", "c/key.pem", "d/key.pem", "e/key.pem")) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(certs.resolve(key))))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void anAuthorityIsNeverReplacedByMistake() throws IOException {
    Path foreign = folder.resolve("foreign");
    Cli.run("certs", "--dir", foreign, "a", "--renew").refuses("holds no authority");
    Cli.run("certs", "--dir", foreign, "../a").refuses("cannot name a replica");
    Cli.run("certs", "--dir", foreign, "a=10.0.0.300").refuses("not a host name or an IP address");
    assertThat(foreign).doesNotExist();

    Cli.run("certs", "--dir", foreign, "a").succeeds();
    Files.delete(certs.resolve("ca.key"));
    Cli.run("certs", "--dir", certs, "b").refuses("ca.key: no such file");
    Files.copy(foreign.resolve("ca.key"), certs.resolve("ca.key"));
    Cli.run("certs", "--dir", certs, "b").refuses("are not one authority");
  }
}
