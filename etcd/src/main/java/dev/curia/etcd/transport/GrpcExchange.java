package dev.curia.etcd.transport;

import com.google.protobuf.Message;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.grpc.Framing;
import dev.curia.etcd.grpc.Http2Link;
import dev.curia.etcd.grpc.Trailers;
import dev.curia.replication.machine.MalformedException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.ReadOnlyHttp2Headers;
import io.netty.util.AsciiString;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A call in gRPC. */
final class GrpcExchange extends Exchange {
  private static final AsciiString OK = HttpResponseStatus.OK.codeAsText();
  private static final Http2Headers RESPONSE =
      ReadOnlyHttp2Headers.serverHeaders(
          false, OK, HttpHeaderNames.CONTENT_TYPE, Trailers.CONTENT_TYPE);

  /** What every call is charged covers a unary response of this size. */
  private static final int SMALL_BYTES = 512;

  private static final Map<AsciiString, Method<?, ?>> METHODS =
      Methods.all().stream()
          .collect(Collectors.toMap(method -> AsciiString.of(method.path()), method -> method));

  private final Http2Link<?> link;
  private final int id;
  private @Nullable Framing framing;
  private boolean hasResponded;

  GrpcExchange(Front front, Traffic.Account account, Head head, Http2Link<?> link, int id) {
    super(front, account, head);
    this.link = link;
    this.id = id;
  }

  void start(Head head) {
    guard(() -> {
      Method<?, ?> method = METHODS.get(AsciiString.of(head.path()));
      if (method == null) {
        throw Code.UNIMPLEMENTED.because("curia: unknown method");
      }
      framing = new Framing(method.request(), front.maxRequestBytes);
      open(method);
    });
  }

  @Override
  void read(ByteBuf bytes, boolean isLast) {
    Framing messages = Objects.requireNonNull(framing);
    int before = messages.heldBytes();
    messages.feed(bytes, this::deliver);
    hold(messages.heldBytes() - before);
    if (isLast && messages.heldBytes() > 0) {
      throw new MalformedException("its last message is cut short");
    } else if (isLast) {
      endInput();
    }
  }

  @Override
  void write(Message response) {
    if (!hasResponded) {
      hasResponded = true;
      link.writeHeaders(id, RESPONSE, false);
    }
    ByteBuf frame = Framing.encode(response);
    int size = frame.readableBytes();
    ChannelFuture written = link.writeData(id, frame, false);
    if (size > SMALL_BYTES || !isUnary()) {
      track(SMALL_BYTES / 2 + size, written);
    }
  }

  @Override
  void finish(@Nullable EtcdException failure) {
    Http2Headers trailers = failure == null ? Trailers.SUCCESS : Trailers.of(failure);
    link.writeHeaders(
        id, hasResponded ? trailers : new DefaultHttp2Headers().add(RESPONSE).add(trailers), true);
  }
}
