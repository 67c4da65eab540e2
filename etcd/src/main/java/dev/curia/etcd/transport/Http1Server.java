package dev.curia.etcd.transport;

import dev.curia.etcd.api.Code;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A client's HTTP/1 connection, which carries one call of the gateway at a time. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write ends in channelInactive.
final class Http1Server extends ChannelDuplexHandler implements JsonExchange.Output {
  private final Front front;
  private final Traffic.Account account;
  private final String certificateName;
  private final Channel channel;
  private @Nullable Exchange exchange;
  private boolean hasWholeRequest;
  private boolean isClosing;

  Http1Server(Front front, Traffic.Account account, String certificateName) {
    this.front = front;
    this.account = account;
    this.certificateName = certificateName;
    channel = account.channel;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    try {
      if (isClosing && exchange == null) {
        return;
      } else if (message instanceof HttpRequest request) {
        start(request);
      }
      Exchange current = exchange;
      if (current != null && ((HttpObject) message).decoderResult().isFailure()) {
        isClosing = true;
        current.fail(
            Code.INVALID_ARGUMENT.because(
                "curia: this port serves etcd's API, and the request is not HTTP"));
      } else if (current != null && message instanceof HttpContent content) {
        hasWholeRequest = content instanceof LastHttpContent;
        current.received(content.content(), hasWholeRequest);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  private void start(HttpRequest request) {
    if (exchange != null) {
      // Pipelining is not served, since a watch would hold up all that follows it.
      account.drop();
    } else {
      hasWholeRequest = false;
      exchange =
          new JsonExchange(
              front,
              account,
              new Head(
                  request.method().name(), request.uri(), request.headers()::get, certificateName),
              this);
    }
  }

  @Override
  public void begin(int status, int length) {
    HttpResponse response =
        new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
    response.headers().set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON);
    if (length < 0) {
      HttpUtil.setTransferEncodingChunked(response, true);
    } else {
      HttpUtil.setContentLength(response, length);
    }
    channel.write(response);
  }

  @Override
  public ChannelFuture write(ByteBuf bytes) {
    channel.eventLoop().execute(channel::flush);
    return channel.write(new DefaultHttpContent(bytes));
  }

  /** The next request may come as soon as this response is sent, but its bytes count until then. */
  @Override
  public void end() {
    Exchange ended = Objects.requireNonNull(exchange);
    exchange = null;
    isClosing |= !hasWholeRequest;
    channel
        .writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT)
        .addListener(_ -> {
          ended.gone();
          if (isClosing) {
            channel.close();
          }
        });
  }

  /** A call in progress is answered first. */
  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    isClosing = true;
    if (exchange == null) {
      context.close(promise);
    } else {
      channel.closeFuture().addListener(_ -> promise.trySuccess());
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (exchange != null) {
      exchange.gone();
    }
  }
}
