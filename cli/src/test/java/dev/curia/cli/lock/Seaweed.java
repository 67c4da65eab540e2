package dev.curia.cli.lock;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A real S3 server on loopback: SeaweedFS's {@code weed}, from the PATH. */
final class Seaweed {
  static final String KEY = "dummy-key";
  private static final String BUCKET = "locks";

  private final String endpoint;

  Seaweed(Shell shell, Path directory) throws IOException {
    List<String> words = new ArrayList<>(List.of("weed", "server", "-s3", "-ip=127.0.0.1"));
    words.add("-dir=" + Files.createDirectory(directory.resolve("weed")));
    words.addAll(List.of("-master.telemetry=false", "-master.raftHashicorp"));
    words.addAll(List.of("-master.electionTimeout=1s", "-master.volumeSizeLimitMB=64"));
    words.addAll(List.of("-volume.max=32", "-s3.port.iceberg=0"));
    int port = 0;
    List<ServerSocket> free = new ArrayList<>();
    for (String part : List.of("master", "volume", "filer", "s3")) {
      for (String option : List.of(".port.grpc=", ".port=")) {
        free.add(new ServerSocket(0, 0, InetAddress.getLoopbackAddress()));
        port = free.get(free.size() - 1).getLocalPort();
        words.add("-" + part + option + port);
      }
    }
    for (ServerSocket socket : free) {
      socket.close();
    }
    endpoint = "http://127.0.0.1:" + port;
    shell.start("", words);
    createBucket();
  }

  String disk(String prefix) {
    return "s3://" + BUCKET + "/" + prefix + "?endpoint=" + endpoint + "&region=us-east-1";
  }

  private void createBucket() {
    try (S3Client client =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint))
            .forcePathStyle(true)
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create(KEY, KEY)))
            .build()) {
      var patiently = await().atMost(Duration.ofMinutes(2)).ignoreExceptions();
      patiently.untilAsserted(() -> client.createBucket(it -> it.bucket(BUCKET)));
      patiently.untilAsserted(() ->
          client.putObject(it -> it.bucket(BUCKET).key("ready"), RequestBody.fromString("y")));
    }
  }
}
