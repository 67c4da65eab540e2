package dev.curia.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.curia.replication.Replica;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The server on real sockets and files, as a cluster of one. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ParameterizedClass(name = "{0} I/O threads")
@ValueSource(ints = {0, 2})
class RedisServerTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final String STORE_PASSWORD = "password";

  @Parameter int ioThreads;
  @TempDir Path directory;

  private RedisServer.Builder builder() {
    return RedisServer.builder(new InetSocketAddress(LOOPBACK, 0)).ioThreads(ioThreads);
  }

  private static String peerAddress() throws IOException {
    try (var free = new ServerSocket(0, 1, LOOPBACK)) {
      return "127.0.0.1:" + free.getLocalPort();
    }
  }

  private RedisServer start(RedisServer.Builder builder, String data) throws IOException {
    RedisServer server =
        builder.start(
            replica -> replica.cluster("a", "a=" + peerAddress()).open(directory.resolve(data)));
    server.replica().ready().join();
    return server;
  }

  private static Socket connect(RedisServer server) throws IOException {
    return new Socket(LOOPBACK, server.address().getPort());
  }

  /** Sends inline requests, and returns all that comes until the server closes the connection. */
  private static String converse(Socket socket, String... requests) throws IOException {
    try (socket) {
      String text = String.join("\r\n", requests) + "\r\nquit\r\n";
      socket.getOutputStream().write(text.getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  @Test
  void dataOutlivesTheServerAndItsBackupStartsAnother() throws IOException {
    try (RedisServer server = start(builder(), "first")) {
      assertThat(converse(connect(server), "setrange big 3000000 x", "incr k"))
          .isEqualTo(":3000001\r\n:1\r\n+OK\r\n");
    }
    try (RedisServer server = start(builder(), "first")) {
      String reply = converse(connect(server), "curia backup");
      int start = reply.indexOf('\n') + 1;
      int length = Integer.parseInt(reply.substring(1, start - 2));
      assertThat(reply.substring(start + length)).isEqualTo("\r\n+OK\r\n");
      InputStream backup = new ByteArrayInputStream(reply.getBytes(ISO_8859_1), start, length);
      Replica.restore(backup, directory.resolve("second"));
    }
    try (RedisServer server = start(builder(), "second")) {
      assertThat(converse(connect(server), "incr k", "strlen big")).startsWith(":2\r\n:3000001");
    }
  }

  @Test
  void refusalsNameTheirCause() throws IOException {
    try (RedisServer server = start(builder().maxMemory(1), "data")) {
      assertThat(converse(connect(server), "curia add b nowhere")).contains("not HOST:PORT");
      assertThat(converse(connect(server), "set k v", "client id", "set k v")).contains("-OOM");
      assertThatIOException()
          .isThrownBy(() -> start(RedisServer.builder(server.address()), "other"))
          .withMessageContaining("cannot listen for clients on 127.0.0.1:");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().maxMemory(Long.MAX_VALUE))
        .withMessageContaining("-Xmx");
  }

  @Test
  void withoutAQuorumRequestsAreRefused() throws IOException {
    String members = "a=" + peerAddress() + ",b=" + peerAddress();
    try (RedisServer server =
        builder().start(replica -> replica.cluster("a", members).open(directory))) {
      assertThat(converse(connect(server), "ping", "set k v", "get k").lines())
          .hasSize(4)
          .filteredOn(line -> line.startsWith("-CLUSTERDOWN "))
          .hasSize(3);
    }
  }

  @Test
  void aClientThatHasShutItsOutputGetsItsReplies() throws IOException {
    try (RedisServer server = start(builder(), "data");
        Socket socket = connect(server)) {
      socket.getOutputStream().write("incr k\r\n".getBytes(ISO_8859_1));
      socket.shutdownOutput();
      assertThat(socket.getInputStream().readAllBytes()).asString(ISO_8859_1).isEqualTo(":1\r\n");
    }
  }

  @Test
  void aPipelineFarLongerThanAnyBufferIsAnsweredInOrder() throws IOException {
    String padding = "x".repeat(1_000);
    String[] requests =
        IntStream.range(0, 20_000)
            .mapToObj(i -> i % 2 == 0 ? "incr n" : "echo " + padding)
            .toArray(String[]::new);
    try (RedisServer server = start(builder(), "data")) {
      assertThat(converse(connect(server), requests).lines().filter(line -> line.startsWith(":")))
          .containsExactlyElementsOf(
              IntStream.rangeClosed(1, 10_000).mapToObj(n -> ":" + n).toList());
    }
  }

  @Test
  void withTlsAndAPasswordNothingElseGetsIn() throws Exception {
    KeyStore keys = selfSigned();
    Path certificate = pem("CERTIFICATE", keys.getCertificate("a").getEncoded());
    Path key = pem("PRIVATE KEY", keys.getKey("a", STORE_PASSWORD.toCharArray()).getEncoded());
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(keys);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);

    try (RedisServer server =
        start(builder().tls(certificate, key).passwords(List.of("secret")), "data")) {
      assertThat(converse(connect(server), "auth secret", "incr k")).doesNotContain("OK");
      Socket secure = tls.getSocketFactory().createSocket(LOOPBACK, server.address().getPort());
      assertThat(converse(secure, "incr k", "auth secret", "incr k"))
          .isEqualTo("-NOAUTH Authentication required.\r\n+OK\r\n:1\r\n+OK\r\n");
    }
    assertThatIOException()
        .isThrownBy(() -> builder().tls(certificate, certificate))
        .withMessageContaining("private key");
  }

  private KeyStore selfSigned() throws Exception {
    Path store = directory.resolve("keys.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    new ProcessBuilder(
            keytool,
            "-genkeypair",
            "-alias",
            "a",
            "-keyalg",
            "EC",
            "-dname",
            "CN=a",
            "-keystore",
            store.toString(),
            "-storepass",
            STORE_PASSWORD)
        .start()
        .waitFor();
    return KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
  }

  private Path pem(String label, byte[] bytes) throws IOException {
    return Files.writeString(
        directory.resolve(label + ".pem"),
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(bytes)));
  }
}
