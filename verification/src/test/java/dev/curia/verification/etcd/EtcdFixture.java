package dev.curia.verification.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.curia.etcd.EtcdServer;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.CompactionRequest;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.LeaseGrantRequest;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import dev.curia.etcd.store.Span;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The base of tests on one replica, whose small heap makes its limits small. */
@ParameterizedClass(name = "{0} I/O threads")
@ValueSource(ints = {0, 2})
abstract class EtcdFixture {
  static final long HEAP_BYTES = 64 << 20;

  @Parameter int ioThreads;
  @TempDir Path directory;
  Embedded curia;
  EtcdClient client;

  void configure(EtcdServer.Builder server) {}

  @BeforeEach
  void start() throws IOException {
    curia = new Embedded(directory, HEAP_BYTES, server -> configure(server.ioThreads(ioThreads)));
    client = curia.connect();
  }

  @AfterEach
  void stop() {
    curia.close();
  }

  static ByteString bytes(String text) {
    return ByteString.copyFromUtf8(text);
  }

  static PutRequest.Builder putOf(String key, String value) {
    return PutRequest.newBuilder().setKey(bytes(key)).setValue(bytes(value));
  }

  static RangeRequest.Builder prefix(String prefix) {
    return RangeRequest.newBuilder()
        .setKey(bytes(prefix))
        .setRangeEnd(Span.endOfPrefix(bytes(prefix)));
  }

  static WatchCreateRequest.Builder watchOf(String prefix) {
    return WatchCreateRequest.newBuilder()
        .setKey(bytes(prefix))
        .setRangeEnd(Span.endOfPrefix(bytes(prefix)));
  }

  static WatchRequest create(WatchCreateRequest.Builder request) {
    return WatchRequest.newBuilder().setCreateRequest(request).build();
  }

  long put(String key, String value) throws IOException {
    return client.ask(Methods.PUT, putOf(key, value).build()).getHeader().getRevision();
  }

  long deletePrefix(String prefix) throws IOException {
    return client
        .ask(
            Methods.DELETE_RANGE,
            DeleteRangeRequest.newBuilder()
                .setKey(bytes(prefix))
                .setRangeEnd(Span.endOfPrefix(bytes(prefix)))
                .build())
        .getHeader()
        .getRevision();
  }

  void compact(long revision) throws IOException {
    client.ask(
        Methods.COMPACT,
        CompactionRequest.newBuilder().setRevision(revision).setPhysical(true).build());
  }

  long grant(long ttl) throws IOException {
    return client.ask(Methods.GRANT, LeaseGrantRequest.newBuilder().setTTL(ttl).build()).getID();
  }

  static Responses<WatchResponse> watch(EtcdClient client, WatchCreateRequest.Builder request) {
    Responses<WatchResponse> responses = new Responses<>();
    client.open(Methods.WATCH, responses).send(create(request));
    assertThat(responses.take().getCancelReason()).isEmpty();
    return responses;
  }

  static <Q extends Message> void assertRefused(
      EtcdClient client, Method<Q, ?> method, Q request, String text) {
    assertThatThrownBy(() -> client.ask(method, request)).hasMessageContaining(text);
  }
}
