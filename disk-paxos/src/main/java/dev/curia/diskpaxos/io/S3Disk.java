package dev.curia.diskpaxos.io;

import dev.curia.diskpaxos.layout.Frames;
import dev.curia.diskpaxos.layout.Header;
import dev.curia.diskpaxos.layout.ObjectRegister;
import dev.curia.diskpaxos.layout.Step;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** An S3 prefix: a header, one object for each register, and a scratch object for probing. */
final class S3Disk implements Disk {
  private static final String HEADER = "header";
  private static final String PROBE = "probe";
  private static final String STALE_ETAG = "\"00000000000000000000000000000000\"";
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(5);
  private static final int PROBE_ATTEMPTS = 6;
  private static final Duration PROBE_PAUSE = Duration.ofMillis(200);

  private final S3Location location;
  private @Nullable S3Client client;
  private volatile boolean probed;

  S3Disk(S3Location location) {
    this.location = location;
  }

  @Override
  public int threads() {
    return 8;
  }

  @Override
  public Header open() throws IOException {
    return Header.decode(get(HEADER, "blank").frame());
  }

  @Override
  public ObjectRegister register(long diskId, int register) {
    return new ObjectRegister(diskId, register);
  }

  @Override
  public Step perform(int register, Step step) throws IOException {
    if (step instanceof Step.Get get) {
      return get.then().apply(get(name(register), ObjectRegister.DAMAGED));
    }
    if (!probed) {
      // The service behind an endpoint can change long after init.
      requireRefused(PROBE, request -> request.ifMatch(STALE_ETAG));
      probed = true;
    }
    Step.Put put = (Step.Put) step;
    return put.then().apply(putIf(name(register), put.frame(), it -> it.ifMatch(put.etag())));
  }

  @Override
  public String checkFormattable(@Nullable UUID repairing) throws IOException {
    List<String> names = new ArrayList<>(List.of(HEADER));
    for (int register = 0; register < Registers.COUNT; register++) {
      names.add(name(register));
    }
    for (String name : names) {
      Step.Fetched object = find(name);
      if (object == null) {
        continue;
      }
      if (name.equals(HEADER) && Header.isIntact(object.frame())) {
        if (!Header.decode(object.frame()).store().equals(repairing)) {
          throw new IOException("already belongs to a store");
        }
        break;
      }
      if (repairing == null || !Frames.isTagged(object.frame(), 0)) {
        throw new IOException("holds data; delete " + key(name) + " first if it is not needed");
      }
    }
    probe();
    return location.toString();
  }

  /** A service that ignores conditions would lose decisions silently. */
  private void probe() throws IOException {
    String scratch = PROBE + "-" + UUID.randomUUID();
    try {
      String etag = requireStored(scratch, request -> request.ifNoneMatch("*"));
      requireStored(scratch, request -> request.ifMatch(etag));
      requireRefused(scratch, request -> request.ifMatch(etag));
      requireRefused(scratch, request -> request.ifNoneMatch("*"));
    } finally {
      client().deleteObject(request -> request.bucket(location.bucket()).key(key(scratch)));
    }
  }

  /** Gives the new ETag. A busy service may answer 409, or lose its answer, so a read decides. */
  private String requireStored(String name, Consumer<PutObjectRequest.Builder> condition)
      throws IOException {
    ByteBuffer body = unique();
    for (int attempt = 0; attempt < PROBE_ATTEMPTS; attempt++) {
      LockSupport.parkNanos(attempt * PROBE_PAUSE.toNanos());
      putIf(name, body.duplicate(), condition);
      Step.Fetched found = find(name);
      if (found != null && found.frame().equals(body)) {
        return found.etag();
      }
    }
    throw new IOException("refuses conditional writes that should succeed");
  }

  private void requireRefused(String name, Consumer<PutObjectRequest.Builder> condition)
      throws IOException {
    try {
      put(name, unique(), condition);
    } catch (S3Exception e) {
      if (isConflict(e) || e.statusCode() == 404) {
        return;
      }
      throw e;
    }
    throw new IOException("ignores conditional writes, so it cannot be a disk");
  }

  @Override
  public void format(Header header, Block initial) throws IOException {
    put(PROBE, unique(), request -> {});
    for (int register = 0; register < Registers.COUNT; register++) {
      put(name(register), register(header.disk(), register).format(initial), request -> {});
    }
    put(HEADER, header.encode(), request -> {});
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
      client = null;
    }
  }

  private Step.Fetched get(String name, String ifMissing) throws IOException {
    Step.Fetched object = find(name);
    if (object == null) {
      throw new IOException(ifMissing);
    }
    return object;
  }

  private Step.@Nullable Fetched find(String name) throws IOException {
    try (ResponseInputStream<GetObjectResponse> in =
        client().getObject(request -> request.bucket(location.bucket()).key(key(name)))) {
      if (in.response().eTag() == null) {
        // The SDK would then send the next write with no condition.
        throw new IOException("gives no ETag, so it cannot be a disk");
      }
      return new Step.Fetched(firstBlock(in), in.response().eTag());
    } catch (NoSuchKeyException e) {
      return null;
    }
  }

  private static ByteBuffer firstBlock(InputStream in) throws IOException {
    return ByteBuffer.wrap(in.readNBytes(Frames.BLOCK_BYTES));
  }

  /** Returns false if the write lost a race, or if its fate is unknown. */
  private boolean putIf(
      String name, ByteBuffer body, Consumer<PutObjectRequest.Builder> condition) {
    try {
      put(name, body, condition);
      return true;
    } catch (SdkClientException e) {
      return false;
    } catch (S3Exception e) {
      if (isConflict(e)) {
        return false;
      }
      throw e;
    }
  }

  private void put(String name, ByteBuffer body, Consumer<PutObjectRequest.Builder> condition) {
    client()
        .putObject(
            request -> condition.accept(request.bucket(location.bucket()).key(key(name))),
            RequestBody.fromRemainingByteBuffer(body));
  }

  private static boolean isConflict(S3Exception e) {
    return e.statusCode() == 409 || e.statusCode() == 412;
  }

  private static ByteBuffer unique() {
    return StandardCharsets.US_ASCII.encode(UUID.randomUUID().toString());
  }

  private static String name(int register) {
    return "register-" + register;
  }

  private String key(String name) {
    return location.prefix() + "curia-" + name;
  }

  /** Built on the lane's thread, because finding credentials and loading the SDK are slow. */
  private synchronized S3Client client() {
    if (client == null) {
      S3ClientBuilder builder =
          S3Client.builder()
              .httpClientBuilder(
                  UrlConnectionHttpClient.builder()
                      .connectionTimeout(REQUEST_TIMEOUT)
                      .socketTimeout(REQUEST_TIMEOUT))
              .overrideConfiguration(
                  it -> it.retryStrategy(AwsRetryStrategy.standardRetryStrategy()))
              .serviceConfiguration(it -> it.chunkedEncodingEnabled(false))
              .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
              .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
      if (location.endpoint() != null) {
        builder.endpointOverride(location.endpoint()).forcePathStyle(true);
      }
      if (location.region() != null) {
        builder.region(Region.of(location.region()));
      }
      client = builder.build();
    }
    return client;
  }
}
