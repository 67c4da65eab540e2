package dev.curia.verification.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.verification.cluster.Curia;
import dev.curia.verification.cluster.ProcessCluster;
import dev.curia.verification.cluster.Server;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.exceptions.JedisException;

/** Real processes with the files of {@code curia certs}, and real clients. */
@Timeout(300)
class SecurityIT {
  private static final String HOST = "127.0.0.1";

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  /** Either part may be null. */
  private record Login(Path authority, String password) {}

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true"})
  void eachClientGetsInWithAllThatIsAskedAndNoLess(boolean tls, boolean password) throws Exception {
    try (var cluster = new ProcessCluster(directory, 1)) {
      Path certs = tls ? certs(cluster, "certs", "a") : null;
      Login right = new Login(tls ? certs.resolve("ca.pem") : null, password ? "s3 cret" : null);
      Server server = cluster.server(0);
      start(server, certs, right.authority, right.password);
      awaitServing(server, right);

      assertThat(redisCli(cluster, right, "-2")).contains("1");
      assertThat(redisCli(cluster, right, "-3")).contains("2");
      assertThat(jedis(server, right, RedisProtocol.RESP2)).isEqualTo(3);
      assertThat(jedis(server, right, RedisProtocol.RESP3)).isEqualTo(4);
      assertThat(lettuce(server, right, ProtocolVersion.RESP2)).isEqualTo(5);
      assertThat(lettuce(server, right, ProtocolVersion.RESP3)).isEqualTo(6);

      List<Login> wrong = new ArrayList<>(List.of(new Login(null, null)));
      if (password) {
        wrong.addAll(List.of(new Login(right.authority, null), new Login(right.authority, "s3")));
      }
      for (Login login : wrong) {
        assertThatThrownBy(() -> jedis(server, login, RedisProtocol.RESP2))
            .isInstanceOf(JedisException.class);
        assertThatThrownBy(() -> lettuce(server, login, ProtocolVersion.RESP3))
            .isInstanceOf(io.lettuce.core.RedisException.class);
      }
      assertThat(jedis(server, right, RedisProtocol.RESP2)).isEqualTo(7);
      try (Jedis jedis = connect(server, right, RedisProtocol.RESP2)) {
        assertThat(jedis.info("everything") + jedis.configGet("*") + server.process().output())
            .doesNotContain("s3 cret", "\tat ");
      }
    }
  }

  @Test
  void theAuthorityTheCertificatesAndThePasswordChangeOneReplicaAtATime() throws Exception {
    try (var cluster = new ProcessCluster(directory, 3)) {
      Path old = certs(cluster, "old", "a,b,c");
      Path next = certs(cluster, "next", "a,b,c");
      Path both =
          Files.writeString(
              directory.resolve("both.pem"),
              Files.readString(old.resolve("ca.pem")) + Files.readString(next.resolve("ca.pem")));
      for (Server server : cluster.servers()) {
        start(server, old, old.resolve("ca.pem"), "old");
      }
      for (Server server : cluster.servers()) {
        awaitServing(server, new Login(both, "old"));
      }

      roll(cluster, old, both, "old\r\nnext\r\n", new Login(both, "old"));
      roll(cluster, next, both, "old\r\nnext\r\n", new Login(both, "next"));
      Login last = new Login(next.resolve("ca.pem"), "next");
      roll(cluster, next, last.authority, "next", last);

      assertThat(jedis(cluster.server(0), last, RedisProtocol.RESP2)).isEqualTo(3 * 3 * 2 + 1);
      assertThatThrownBy(
              () -> jedis(cluster.server(0), new Login(both, "old"), RedisProtocol.RESP2))
          .hasMessageContaining("WRONGPASS");
    }
  }

  /** While each replica is down, both others take a write, so the link between them is proven. */
  private void roll(
      ProcessCluster cluster, Path certs, Path authority, String passwords, Login login)
      throws IOException {
    for (Server server : cluster.servers()) {
      server.process().signal("TERM");
      assertThat(server.awaitExit().status()).isZero();
      for (Server other : cluster.othersThan(server)) {
        awaitServing(other, login);
        jedis(other, login, RedisProtocol.RESP2);
      }
      start(server, certs, authority, passwords);
      awaitServing(server, login);
    }
  }

  private Path certs(ProcessCluster cluster, String name, String replicas) {
    Path certs = directory.resolve(name);
    Curia.Result made = cluster.curia("certs", "--dir", certs.toString(), replicas);
    assertThat(made.status()).as(made.output()).isZero();
    return certs;
  }

  private void start(Server server, Path certs, Path authority, String passwords)
      throws IOException {
    List<String> flags = new ArrayList<>();
    if (certs != null) {
      flags.add("--tls-ca=" + authority);
      flags.add("--tls-cert=" + certs.resolve(server.name() + "/cert.pem"));
      flags.add("--tls-key=" + certs.resolve(server.name() + "/key.pem"));
    }
    if (passwords != null) {
      flags.add(
          "--password-file=" + Files.writeString(directory.resolve(server + ".secret"), passwords));
    }
    server.flags(flags.toArray(String[]::new)).start();
  }

  private static void awaitServing(Server server, Login login) {
    Curia.patiently(server + " to serve; see " + server.logFile())
        .ignoreExceptionsInstanceOf(JedisException.class)
        .until(() -> {
          try (Jedis jedis = connect(server, login, RedisProtocol.RESP2)) {
            return jedis.ping().equals("PONG");
          }
        });
  }

  private static Jedis connect(Server server, Login login, RedisProtocol protocol)
      throws IOException {
    var config =
        DefaultJedisClientConfig.builder()
            .protocol(protocol)
            .password(login.password)
            .timeoutMillis((int) Curia.PATIENCE.toMillis());
    if (login.authority != null) {
      var trust = SslContextBuilder.forClient().trustManager(login.authority.toFile()).build();
      config.ssl(true).sslSocketFactory(((JdkSslContext) trust).context().getSocketFactory());
    }
    return new Jedis(new HostAndPort(HOST, server.port()), config.build());
  }

  private static long jedis(Server server, Login login, RedisProtocol protocol) throws IOException {
    try (Jedis jedis = connect(server, login, protocol)) {
      return jedis.incr("count");
    }
  }

  private static long lettuce(Server server, Login login, ProtocolVersion protocol) {
    var uri = RedisURI.Builder.redis(HOST, server.port()).withSsl(login.authority != null);
    if (login.password != null) {
      uri.withPassword(login.password.toCharArray());
    }
    var options = ClientOptions.builder().protocolVersion(protocol).autoReconnect(false);
    if (login.authority != null) {
      options.sslOptions(SslOptions.builder().trustManager(login.authority.toFile()).build());
    }
    try (RedisClient client = RedisClient.create(uri.build())) {
      client.setOptions(options.build());
      return client.connect().sync().incr("count");
    }
  }

  private static String redisCli(ProcessCluster cluster, Login login, String protocol)
      throws IOException {
    List<String> words =
        new ArrayList<>(List.of("redis-cli", "-e", protocol, "-p", "" + cluster.server(0).port()));
    if (login.authority != null) {
      words.addAll(List.of("--tls", "--cacert", login.authority.toString()));
    }
    words.addAll(List.of("incr", "count"));
    Map<String, String> environment =
        login.password == null ? Map.of() : Map.of("REDISCLI_AUTH", login.password);
    try (var program = new Program(cluster, environment, words.toArray(String[]::new))) {
      return program.assertSucceeds();
    }
  }
}
