package dev.curia.cli.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One server on loopback stands for S3, STS and SSO. */
@EnabledOnOs(OS.LINUX)
class CredentialsTest {
  private static final String CONFIG =
      """
      [profile role]
      role_arn = arn:aws:iam::1:role/r
      source_profile = keys
      [profile keys]
      aws_access_key_id = dummy
      aws_secret_access_key = dummy
      [profile sso]
      sso_start_url = start
      sso_region = us-east-1
      sso_account_id = 1
      sso_role_name = r
      """;

  /** Its name is the SHA-1 of the start URL. */
  private static final String SSO_TOKEN =
      ".aws/sso/cache/2b020927d3c6eb407223a1baa3d6ce3597a3f88d.json";

  private final List<String> signatures = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AWS_PROFILE=role",
        "AWS_PROFILE=sso",
        "AWS_ROLE_ARN=r AWS_WEB_IDENTITY_TOKEN_FILE=$PWD/config"
      })
  void requestsAreSignedAsTheRole(String source, @TempDir Path home) throws Exception {
    Files.writeString(home.resolve("config"), CONFIG);
    Files.createDirectories(home.resolve(SSO_TOKEN).getParent());
    Files.writeString(
        home.resolve(SSO_TOKEN),
        "{\"accessToken\": \"dummy\", \"expiresAt\": \"2999-01-01T00:00:00Z\"}");
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::serve);
    server.start();
    String endpoint = "http://127.0.0.1:" + server.getAddress().getPort();
    try (Shell shell = new Shell(home)) {
      shell
          .script(
              List.of("s3://bucket?endpoint=" + endpoint),
              """
              unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY
              export HOME=$PWD AWS_CONFIG_FILE=config AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true
              AWS_ENDPOINT_URL=%s %s "$@" status
              """
                  .formatted(endpoint, source))
          .expect(StoreCommand.NO_MAJORITY);
    } finally {
      server.stop(0);
    }
    assertThat(signatures).isNotEmpty().allMatch(it -> it.contains("Credential=ofRole/"));
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      if (path.startsWith("/bucket")) {
        signatures.add(exchange.getRequestHeaders().getFirst("Authorization"));
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      String action =
          new String(exchange.getRequestBody().readAllBytes(), UTF_8)
              .replaceAll("Action=(\\w+).*", "$1");
      String reply =
          path.contains("federation")
              ? """
              {"roleCredentials": {"accessKeyId": "ofRole", "secretAccessKey": "dummy", "sessionToken": "dummy",
                "expiration": 32472144000000}}
              """
              : """
              <%1$sResponse><%1$sResult><Credentials><AccessKeyId>ofRole</AccessKeyId>
              <SecretAccessKey>dummy</SecretAccessKey><SessionToken>dummy</SessionToken>
              <Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></%1$sResult></%1$sResponse>
              """
                  .formatted(action);
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(reply.getBytes(UTF_8));
    }
  }
}
