package dev.curia.verification.clients;

import static dev.curia.verification.cluster.Curia.patiently;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.cluster.Ports;
import dev.curia.verification.cluster.Server;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** HAProxy in front of a cluster with TLS and a password, one of whose replicas stops dead. */
class HungReplicaIT extends OnThreeReplicas {
  private static final String PASSWORD = "two $words";

  private Path authority;

  /** Each certificate signs itself, and the authority's file lists all three. */
  @Override
  void startReplicas() throws Exception {
    Path directory = cluster.directory();
    authority = directory.resolve("ca.pem");
    Path password = Files.writeString(directory.resolve("password"), PASSWORD);
    cluster.flags("--password-file=" + password, "--tls-ca=" + authority);
    for (Server server : cluster.servers()) {
      Path certificate = directory.resolve(server + ".pem");
      Path key = directory.resolve(server + ".key");
      closedAtEnd(
              new Program(
                  cluster,
                  "openssl",
                  "req",
                  "-x509",
                  "-nodes",
                  "-newkey=rsa:2048",
                  "-subj=/CN=" + server,
                  "-addext=subjectAltName=IP:" + HOST,
                  "-out=" + certificate,
                  "-keyout=" + key))
          .assertSucceeds();
      Files.write(authority, Files.readAllBytes(certificate), CREATE, APPEND);
      server.flags("--tls-cert=" + certificate, "--tls-key=" + key);
    }
    cluster.servers().forEach(Server::start);
  }

  @Test
  void aWaitingClientMovesToAnotherReplica() throws Exception {
    int port = Ports.free();
    var settings =
        Map.of(
            "CURIA_LISTEN",
            HOST + ":" + port,
            "CURIA_PASSWORD",
            PASSWORD,
            "CURIA_TLS_CA",
            authority.toString());
    for (Server server : cluster.servers()) {
      awaitServing(server.port());
    }
    closedAtEnd(new Program(cluster, settings, "haproxy", "-db", "-f", "deploy/haproxy.cfg"));
    RedisCommands<String, String> redis = awaitServing(port);
    redis.set("colour", "red");

    Server hung = replicaOf(redis);
    hung.freeze();
    assertThat(redis.get("colour")).isEqualTo("red");
    assertThat(replicaOf(redis)).isNotSameAs(hung);
  }

  private RedisCommands<String, String> awaitServing(int port) {
    var uri = RedisURI.Builder.redis(HOST, port).withSsl(true).withPassword(PASSWORD.toCharArray());
    RedisClient client = closedAtEnd(RedisClient.create(uri.build()));
    SslOptions trust = SslOptions.builder().trustManager(authority.toFile()).build();
    client.setOptions(ClientOptions.builder().sslOptions(trust).build());
    var retrying = patiently("port " + port).ignoreExceptionsInstanceOf(RedisException.class);
    var redis = retrying.until(client::connect, connection -> connection.isOpen()).sync();
    retrying.until(redis::ping, "PONG"::equals);
    return redis;
  }

  private Server replicaOf(RedisCommands<String, String> redis) {
    String info = redis.info("curia");
    return cluster.servers().stream()
        .filter(server -> info.contains("replica_name:" + server.name()))
        .findAny()
        .orElseThrow();
  }
}
