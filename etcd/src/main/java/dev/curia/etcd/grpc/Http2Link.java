package dev.curia.etcd.grpc;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.AbstractHttp2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.DefaultHttp2Connection;
import io.netty.handler.codec.http2.DefaultHttp2RemoteFlowController;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2EventAdapter;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameListener;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.UniformStreamByteDistributor;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import org.jspecify.annotations.Nullable;

/**
 * One end of an HTTP/2 connection. It hears frames from the codec itself, since a Netty channel for
 * each stream would cost more than the rest of a call.
 *
 * @param <S> what is kept for each stream
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write ends in channelInactive.
public abstract class Http2Link<S> extends Http2EventAdapter {
  private static final int MAX_STREAMS = 1 << 16;
  private static final int WINDOW_BYTES = 4 << 20;
  private static final long GRACE_MILLIS = 3_000;

  protected final Channel channel;
  protected final Http2Connection connection;
  private final Http2Connection.PropertyKey property;
  private final Http2ConnectionHandler codec;
  private final ChannelHandlerContext context;
  private boolean isFlushDue;

  /** Adds its handlers to a channel that is connected. */
  @SuppressWarnings("ConstructorLeaksThis")
  protected Http2Link(Channel channel, boolean isServer) {
    this.channel = channel;
    channel.config().setAllocator(Buffers.SHARED);

    connection = new DefaultHttp2Connection(isServer);
    connection
        .remote()
        .flowController(
            new DefaultHttp2RemoteFlowController(
                connection, new UniformStreamByteDistributor(connection)));
    property = connection.newKey();
    connection.addListener(this);
    codec = new CodecBuilder(connection, this).build();
    channel.pipeline().addLast(new Coalescer(), codec);
    context = channel.pipeline().context(codec);
    try {
      connection
          .local()
          .flowController()
          .incrementWindowSize(connection.connectionStream(), WINDOW_BYTES);
    } catch (Http2Exception impossible) {
      throw new IllegalStateException(impossible);
    }
    flushSoon();
  }

  private static final class CodecBuilder
      extends AbstractHttp2ConnectionHandlerBuilder<Http2ConnectionHandler, CodecBuilder> {
    CodecBuilder(Http2Connection connection, Http2FrameListener listener) {
      connection(connection);
      frameListener(listener);
      gracefulShutdownTimeoutMillis(GRACE_MILLIS);
      initialSettings(
          Http2Settings.defaultSettings()
              .maxConcurrentStreams(MAX_STREAMS)
              .initialWindowSize(WINDOW_BYTES / 4));
      encoderEnforceMaxConcurrentStreams(!connection.isServer());
      // Kubernetes cancels calls by the thousand. The replica's queue bounds the work that they
      // leave.
      decoderEnforceMaxRstFramesPerWindow(0, 0);
      encoderEnforceMaxRstFramesPerWindow(0, 0);
    }

    @Override
    protected Http2ConnectionHandler build() {
      return super.build();
    }

    @Override
    protected Http2ConnectionHandler build(
        Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings) {
      return new Http2ConnectionHandler(decoder, encoder, settings) {};
    }
  }

  /** What TLS is to offer, since clients of gRPC require that it names HTTP/2. */
  public static ApplicationProtocolConfig protocols(String... names) {
    return new ApplicationProtocolConfig(
        ApplicationProtocolConfig.Protocol.ALPN,
        ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
        ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
        names);
  }

  protected abstract void onHeaders(
      int id, @Nullable S state, Http2Headers headers, boolean isLast);

  protected abstract void onData(S state, ByteBuf bytes, boolean isLast);

  protected abstract void onClosed(S state);

  protected final void attach(Http2Stream stream, S state) {
    stream.setProperty(property, state);
  }

  private @Nullable S stateOf(int id) {
    Http2Stream stream = connection.stream(id);
    return stream == null ? null : stream.getProperty(property);
  }

  @Override
  public final void onHeadersRead(
      ChannelHandlerContext unused,
      int id,
      Http2Headers headers,
      int parent,
      short weight,
      boolean exclusive,
      int padding,
      boolean isLast) {
    onHeaders(id, stateOf(id), headers, isLast);
  }

  @Override
  public final int onDataRead(
      ChannelHandlerContext unused, int id, ByteBuf bytes, int padding, boolean isLast) {
    int consumed = bytes.readableBytes() + padding;
    S state = stateOf(id);
    if (state != null) {
      onData(state, bytes, isLast);
    }
    return consumed;
  }

  @Override
  public final void onStreamClosed(Http2Stream stream) {
    S state = stream.removeProperty(property);
    if (state != null) {
      onClosed(state);
    }
  }

  public final void writeHeaders(int id, Http2Headers headers, boolean isLast) {
    codec.encoder().writeHeaders(context, id, headers, 0, isLast, context.newPromise());
    flushSoon();
  }

  public final ChannelFuture writeData(int id, ByteBuf bytes, boolean isLast) {
    ChannelFuture written =
        codec.encoder().writeData(context, id, bytes, 0, isLast, context.newPromise());
    flushSoon();
    return written;
  }

  public final void reset(int id, Http2Error why) {
    codec.resetStream(context, id, why.code(), context.newPromise());
    flushSoon();
  }

  /** All that one turn of the loop writes leaves in one system call. */
  private void flushSoon() {
    if (!isFlushDue) {
      isFlushDue = true;
      channel
          .eventLoop()
          .execute(() -> {
            isFlushDue = false;
            channel.flush();
          });
    }
  }
}
