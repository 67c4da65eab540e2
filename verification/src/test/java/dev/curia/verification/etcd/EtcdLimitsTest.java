package dev.curia.verification.etcd;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.etcd.api.Methods;
import dev.curia.etcd.client.EtcdClient;
import dev.curia.etcd.proto.AlarmRequest;
import dev.curia.etcd.proto.AlarmType;
import dev.curia.etcd.proto.DeleteRangeRequest;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.RangeResponse;
import dev.curia.etcd.proto.TxnRequest;
import dev.curia.replication.NettyLoop;
import dev.curia.verification.cluster.Curia;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Requests that ask for too much, or make no sense. */
class EtcdLimitsTest extends EtcdFixture {
  private static final String LARGE = "v".repeat(100_000);
  private static final byte[] PREFACE =
      "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0".getBytes(ISO_8859_1);

  @Test
  void fullMemoryIsFreedByDeletingAndCompacting() throws IOException {
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 1_000; i++) {
                put("k" + i, LARGE);
              }
            })
        .hasMessage("etcdserver: mvcc: database space exceeded");
    Curia.patiently("the alarm")
        .until(() ->
            client
                    .ask(
                        Methods.ALARM,
                        AlarmRequest.newBuilder().setAlarm(AlarmType.NOSPACE).build())
                    .getAlarmsCount()
                == 1);
    assertRefused(client, Methods.RANGE, prefix("k").build(), "ask for it in pages");
    assertRefused(
        client,
        Methods.DELETE_RANGE,
        DeleteRangeRequest.newBuilder()
            .setKey(bytes("k"))
            .setRangeEnd(bytes("l"))
            .setPrevKv(true)
            .build(),
        "over the limit");
    assertThat(client.ask(Methods.RANGE, prefix("k").setLimit(5).build()).getCount())
        .isGreaterThan(150);

    compact(deletePrefix("k"));
    compact(put("k", LARGE));
    assertThat(client.ask(Methods.STATUS, Empty.getDefaultInstance()).getDbSize())
        .isBetween(100_000L, 102_000L);
  }

  @Test
  void aLargeRequestCostsOnlyItself() throws IOException {
    assertRefused(
        client, Methods.PUT, putOf("k", LARGE.repeat(50)).build(), "request is too large");
    TxnRequest.Builder many = TxnRequest.newBuilder();
    IntStream.range(0, 129)
        .forEach(i -> many.addSuccessBuilder().setRequestPut(putOf("k" + i, "")));
    assertRefused(client, Methods.TXN, many.build(), "too many operations");
    assertThat(put("k", "v")).isEqualTo(2);
  }

  @Test
  void aClientThatReadsNoRepliesIsDropped() throws IOException {
    put("k", LARGE);
    CompletableFuture<Void> reading = new CompletableFuture<>();
    try (Connections own = new Connections(curia.address())) {
      EtcdClient hog = own.connect();
      hog.ask(Methods.RANGE, prefix("k").build());
      List<CompletableFuture<RangeResponse>> calls = new ArrayList<>();
      // The calls leave in one turn of its loop, which then stops at the first reply.
      own.loop
          .submit(() ->
              Stream.generate(() ->
                      hog.call(Methods.RANGE, prefix("k").build())
                          .whenComplete((_, _) -> reading.join()))
                  .limit(1_000)
                  .forEach(calls::add))
          .syncUninterruptibly();
      Curia.patiently("the drop")
          .until(() ->
              NettyLoop.of(curia.server.replica())
                      .eventLoop()
                      .submit(curia.server::usage)
                      .get()
                      .connections()
                  == 1);
      reading.complete(null);
      assertThatThrownBy(() -> hog.await(calls.getLast())).isInstanceOf(IOException.class);
    }
    assertThat(put("k", "v")).isEqualTo(3);
  }

  @Test
  void malformedInputCostsItsConnection() throws IOException {
    ByteArrayOutputStream call = new ByteArrayOutputStream();
    call.writeBytes(PREFACE);
    byte[] head = "\203\206\4\24/etcdserverpb.KV/Txn\17\20\20application/grpc".getBytes(ISO_8859_1);
    call.writeBytes(
        ByteBuffer.allocate(9).putInt(head.length << 8 | 1).put((byte) 4).putInt(1).array());
    call.writeBytes(head);
    call.writeBytes(
        ByteBuffer.allocate(17)
            .putInt(8 << 8)
            .put((byte) 1)
            .putInt(1)
            .put((byte) 0)
            .putInt(3)
            .put(new byte[] {0x12, 0x7F, 0})
            .array());
    String json = "POST /v3/kv/txn HTTP/1.1\r\ncontent-length: %d\r\n\r\n%s";
    String deep = "{\"success\":[{\"request_txn\":".repeat(5_000);

    assertThat(exchange(call.toByteArray(), false)).contains("malformed");
    assertThat(exchange(json.formatted(deep.length(), deep).getBytes(UTF_8), false))
        .contains("400 Bad", "malformed");
    assertThat(exchange("*1\r\n$4\r\nPING\r\n".getBytes(UTF_8), false))
        .contains("400 Bad", "serves etcd's API");
    Random random = new Random(1);
    String body =
        "{\"success\":[{\"request_range\":{\"key\":\"YQ==\",\"limit\":1,\"sort_order\":\"DESCEND\"}}]}";
    for (int i = 0; i < 400; i++) {
      byte[] bytes =
          i % 2 == 0 ? call.toByteArray() : json.formatted(body.length(), body).getBytes(UTF_8);
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
      exchange(bytes, true);
    }
    assertThat(put("k", "v")).isEqualTo(2);
    assertThat(
            NettyLoop.of(curia.server.replica())
                .eventLoop()
                .submit(curia.server::usage)
                .syncUninterruptibly()
                .getNow()
                .errorsByCode())
        .doesNotContainKey("INTERNAL");
  }

  /** Gives all that the server says before it hangs up. */
  private String exchange(byte[] request, boolean hangsUp) throws IOException {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), curia.server.address().getPort())) {
      socket.setSoTimeout((int) Curia.PATIENCE.toMillis());
      socket.getOutputStream().write(request);
      if (hangsUp) {
        socket.shutdownOutput();
      }
      socket.getInputStream().transferTo(reply);
    } catch (SocketException reset) {
      // That is one way of hanging up.
    }
    return reply.toString(ISO_8859_1);
  }

  @Test
  void theGatewayServesProgramsAndNoWebPage() throws IOException {
    String put =
        "POST /v3/kv/put HTTP/1.1\r\nconnection: close\r\ncontent-type: text/plain\r\n%scontent-length: 25\r\n\r\n{\"key\":\"YQ==\",\"retry\":13}";
    assertThat(exchange(put.formatted("Origin: null\r\n").getBytes(UTF_8), false))
        .contains("403 Forbidden");
    assertThat(exchange(put.formatted("").replace("POST", "GET").getBytes(UTF_8), false))
        .contains("only POST");
    assertThat(exchange(put.formatted("").getBytes(UTF_8), false))
        .contains("200 OK", "\"revision\":\"2\"");
  }
}
