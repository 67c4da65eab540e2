package dev.curia.etcd.transport;

import dev.curia.etcd.grpc.Http2Link;
import dev.curia.etcd.grpc.Trailers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.util.AsciiString;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A client's HTTP/2 connection, whose streams carry gRPC or JSON. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write ends in channelInactive.
final class Http2Server extends Http2Link<Exchange> {
  private final Front front;
  private final Traffic.Account account;
  private final String certificateName;

  Http2Server(Front front, Traffic.Account account, String certificateName) {
    super(account.channel, true);
    this.front = front;
    this.account = account;
    this.certificateName = certificateName;
  }

  @Override
  protected void onHeaders(int id, @Nullable Exchange known, Http2Headers headers, boolean isLast) {
    Exchange exchange = known == null ? start(id, headers) : known;
    if (isLast) {
      exchange.received(Unpooled.EMPTY_BUFFER, true);
    }
  }

  private Exchange start(int id, Http2Headers headers) {
    Head head =
        new Head(
            Objects.requireNonNullElse(headers.method(), ""),
            Objects.requireNonNullElse(headers.path(), ""),
            headers::get,
            certificateName);
    CharSequence type = headers.get(HttpHeaderNames.CONTENT_TYPE);
    // A page's request must meet the gateway's check, whatever type it claims.
    if (type == null
        || !AsciiString.of(type).startsWith(Trailers.CONTENT_TYPE)
        || head.isFromWebPage()) {
      Exchange json = new JsonExchange(front, account, head, new StreamOutput(id));
      attach(connection.stream(id), json);
      return json;
    }
    GrpcExchange grpc = new GrpcExchange(front, account, head, this, id);
    attach(connection.stream(id), grpc);
    grpc.start(head);
    return grpc;
  }

  @Override
  protected void onData(Exchange exchange, ByteBuf bytes, boolean isLast) {
    exchange.received(bytes, isLast);
  }

  @Override
  protected void onClosed(Exchange exchange) {
    exchange.gone();
  }

  /**
   * A client need not end its side once the call is over, and its stream would then stay for good.
   */
  @Override
  public void onStreamHalfClosed(Http2Stream stream) {
    if (stream.state() == Http2Stream.State.HALF_CLOSED_LOCAL) {
      channel
          .eventLoop()
          .execute(() -> {
            if (stream.state() == Http2Stream.State.HALF_CLOSED_LOCAL) {
              reset(stream.id(), Http2Error.NO_ERROR);
            }
          });
    }
  }

  private final class StreamOutput implements JsonExchange.Output {
    private final int id;

    StreamOutput(int id) {
      this.id = id;
    }

    @Override
    public void begin(int status, int length) {
      writeHeaders(
          id,
          new DefaultHttp2Headers()
              .status("" + status)
              .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON),
          false);
    }

    @Override
    public ChannelFuture write(ByteBuf bytes) {
      return writeData(id, bytes, false);
    }

    @Override
    public void end() {
      writeData(id, Unpooled.EMPTY_BUFFER, true);
    }
  }
}
