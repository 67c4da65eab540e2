package dev.curia.etcd.client;

import com.google.protobuf.Message;
import dev.curia.base.Text;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.grpc.Framing;
import dev.curia.etcd.grpc.Http2Link;
import dev.curia.etcd.grpc.Trailers;
import dev.curia.etcd.proto.PasswordRequest;
import dev.curia.replication.config.Address;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.AsciiString;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One gRPC connection, to Curia or to etcd. Any thread may use it; listeners run on its loop. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write ends in channelInactive.
public final class EtcdClient implements Closeable {
  private static final int CONNECT_MILLIS = 5_000;

  private final Link link;
  private final Address address;
  private final boolean hasTls;
  private final Map<Method<?, ?>, Http2Headers> heads = new HashMap<>();
  private final Map<String, String> metadata = new TreeMap<>();
  private Duration patience = Duration.ofSeconds(45);

  /**
   * Hears the responses of one call. While it blocks, the connection reads no more.
   *
   * @param <R> a response
   */
  public interface Listener<R> {
    void response(R response);

    /** The failure is null if the call ended well. */
    void ended(@Nullable EtcdException failure);
  }

  private EtcdClient(Channel channel, Address address, boolean hasTls) {
    this.link = new Link(channel);
    this.address = address;
    this.hasTls = hasTls;
  }

  /** Completes the settings for TLS, which should have the authorities to trust. */
  public static SslContext secured(SslContextBuilder settings) throws IOException {
    return settings
        .applicationProtocolConfig(Http2Link.protocols(ApplicationProtocolNames.HTTP_2))
        .build();
  }

  /** Connects. It must not be called on the loop. */
  public static EtcdClient connect(EventLoopGroup loop, Address address, @Nullable SslContext tls)
      throws IOException {
    ChannelFuture dialed =
        new Bootstrap()
            .group(loop)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
            .handler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    if (tls != null) {
                      channel
                          .pipeline()
                          .addLast(tls.newHandler(channel.alloc(), address.host(), address.port()));
                    }
                  }
                })
            .connect(address.host(), address.port())
            .awaitUninterruptibly();
    if (!dialed.isSuccess()) {
      throw new IOException(
          "cannot reach " + address + ": " + dialed.cause().getMessage(), dialed.cause());
    }
    Channel channel = dialed.channel();
    return channel
        .eventLoop()
        .submit(() -> new EtcdClient(channel, address, tls != null))
        .syncUninterruptibly()
        .getNow();
  }

  /** Sets how long {@link #ask} waits. */
  public EtcdClient waiting(Duration most) {
    patience = most;
    return this;
  }

  /** Sends this header with every later call. */
  public void setMetadata(String name, String value) {
    onLoop(() -> {
      metadata.put(name, value);
      heads.clear();
    });
  }

  /** Gets a token for the later calls, unless the server needs none. */
  public void logIn(String user, String password) throws IOException {
    try {
      setMetadata(
          "token",
          ask(
                  Methods.AUTHENTICATE,
                  PasswordRequest.newBuilder().setName(user).setPassword(password).build())
              .getToken());
    } catch (IOException e) {
      if (!(e.getCause() instanceof EtcdException refusal
          && Refusal.AUTH_NOT_ENABLED.is(refusal))) {
        throw e;
      }
    }
  }

  /** Makes a call and waits. If the server refuses it, the cause is an {@link EtcdException}. */
  public <Q extends Message, R extends Message> R ask(Method<Q, R> method, Q request)
      throws IOException {
    return await(call(method, request));
  }

  /** Waits for a call as {@link #ask} does. */
  public <R> R await(CompletableFuture<R> call) throws IOException {
    try {
      return call.orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof EtcdException refusal
          ? new IOException(Text.printable(refusal.text), refusal)
          : new IOException(address + " did not answer in " + patience.toSeconds() + " s", e);
    }
  }

  public <Q extends Message, R extends Message> CompletableFuture<R> call(
      Method<Q, R> method, Q request) {
    CompletableFuture<R> result = new CompletableFuture<>();
    open(
            method,
            new Listener<R>() {
              private @Nullable R only;

              @Override
              public void response(R response) {
                only = response;
              }

              @Override
              public void ended(@Nullable EtcdException failure) {
                if (failure == null && only != null) {
                  result.complete(only);
                } else {
                  result.completeExceptionally(
                      failure == null
                          ? Code.INTERNAL.because("the call had no response")
                          : failure);
                }
              }
            })
        .send(request);
    return result;
  }

  /** Starts a call, whose requests are then sent through the result. */
  public <Q extends Message, R extends Message> Sender<Q> open(
      Method<Q, R> method, Listener<R> listener) {
    Sender<Q> sender = new Sender<>(method, listener);
    onLoop(() -> link.start(sender, heads.computeIfAbsent(method, this::headOf)));
    return sender;
  }

  private Http2Headers headOf(Method<?, ?> method) {
    Http2Headers head =
        new DefaultHttp2Headers()
            .method("POST")
            .scheme(hasTls ? "https" : "http")
            .authority(address.toString())
            .path(AsciiString.of(method.path()));
    metadata.forEach(head::set);
    return head.set(HttpHeaderNames.CONTENT_TYPE, Trailers.CONTENT_TYPE)
        .set(HttpHeaderNames.TE, HttpHeaderValues.TRAILERS);
  }

  private void onLoop(Runnable task) {
    if (link.loop().inEventLoop()) {
      task.run();
    } else {
      link.loop().execute(task);
    }
  }

  /** Whether it takes new calls. Ask on its loop. */
  public boolean isOpen() {
    return link.isOpen();
  }

  /** Fails the calls in flight. */
  @Override
  public void close() {
    onLoop(() -> link.drop("the connection to " + address + " was closed"));
  }

  /**
   * The client's side of one call.
   *
   * @param <Q> a request
   */
  public final class Sender<Q extends Message> {
    private final Method<Q, ?> method;
    private final Listener<Message> listener;
    private final Framing framing;
    private int id;
    private boolean hasEnded;

    @SuppressWarnings("unchecked") // Its responses are parsed as the method says.
    private Sender(Method<Q, ?> method, Listener<? extends Message> listener) {
      this.method = method;
      this.listener = (Listener<Message>) listener;
      framing = new Framing(method.response(), Integer.MAX_VALUE);
    }

    public void send(Q request) {
      onLoop(() -> {
        if (!hasEnded) {
          link.writeData(
              id, Framing.encode(request), method.shape() != Method.Shape.MANY_BOTH_WAYS);
        }
      });
    }

    public void cancel() {
      onLoop(() -> {
        if (!hasEnded) {
          end(Code.CANCELED.because("the call was cancelled"));
          link.reset(id, Http2Error.CANCEL);
        }
      });
    }

    private void end(@Nullable EtcdException failure) {
      if (!hasEnded) {
        hasEnded = true;
        link.calls.remove(id);
        listener.ended(failure);
      }
    }
  }

  private final class Link extends Http2Link<Sender<?>> {
    private final Map<Integer, Sender<?>> calls = new HashMap<>();
    private @Nullable String lossReason;

    Link(Channel channel) {
      super(channel, false);
      channel
          .pipeline()
          .addLast(
              new ChannelInboundHandlerAdapter() {
                @Override
                public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                  drop("no answer from " + address + ": " + cause.getMessage());
                }
              });
      channel.closeFuture().addListener(_ -> loop().execute(() -> drop(lost())));
    }

    EventLoop loop() {
      return channel.eventLoop();
    }

    boolean isOpen() {
      return lossReason == null && !connection.goAwayReceived();
    }

    private String lost() {
      SslHandler tls = channel.pipeline().get(SslHandler.class);
      Throwable refusal = tls == null ? null : tls.handshakeFuture().cause();
      return refusal == null
          ? address
              + " closed the connection; check that it serves etcd's API, and if it needs TLS or a certificate"
          : "cannot use TLS with " + address + ": " + refusal.getMessage();
    }

    void start(Sender<?> call, Http2Headers head) {
      if (!isOpen()) {
        // A listener that starts its next call must not go round in here.
        call.hasEnded = true;
        loop()
            .execute(() ->
                call.listener.ended(
                    Code.UNAVAILABLE.because(
                        Objects.requireNonNullElse(lossReason, address + " is stopping"))));
        return;
      }
      call.id = connection.local().incrementAndGetNextStreamId();
      calls.put(call.id, call);
      writeHeaders(call.id, head, false);
    }

    @Override
    public void onStreamActive(Http2Stream stream) {
      Optional.ofNullable(calls.get(stream.id())).ifPresent(call -> attach(stream, call));
    }

    @Override
    protected void onHeaders(
        int id, @Nullable Sender<?> call, Http2Headers headers, boolean isLast) {
      if (call != null && isLast) {
        call.end(Trailers.failureIn(headers));
      }
    }

    @Override
    protected void onData(Sender<?> call, ByteBuf bytes, boolean isLast) {
      call.framing.feed(
          bytes,
          response -> {
            if (!call.hasEnded) {
              call.listener.response(response);
            }
          });
    }

    @Override
    protected void onClosed(Sender<?> call) {
      if (!call.hasEnded) {
        String reason = Objects.requireNonNullElseGet(lossReason, this::lost);
        loop().execute(() -> call.end(Code.UNAVAILABLE.because(reason)));
      }
    }

    void drop(String reason) {
      String first = lossReason == null ? reason : lossReason;
      lossReason = first;
      List.copyOf(calls.values()).forEach(call -> call.end(Code.UNAVAILABLE.because(first)));
      Optional.ofNullable(channel.pipeline().firstContext())
          .ifPresent(ChannelHandlerContext::close);
    }
  }
}
