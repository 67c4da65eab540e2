package dev.curia.etcd.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.etcd.api.Service;
import dev.curia.replication.config.Credentials;
import dev.curia.replication.machine.Status;
import dev.curia.server.admin.Timings;
import dev.curia.server.admin.Usage;
import dev.curia.server.port.ClientPort;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.ChannelGroupFuture;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerExpectContinueHandler;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes clients' sockets, and joins each to the services. */
public final class Front {
  public static final String REFUSAL =
      "HTTP/1.1 503 Too many connections\r\nconnection: close\r\n\r\n";

  /** The most that etcd advises. */
  private static final int MAX_REQUEST_BYTES = 10 << 20;

  /** Parsing a request of empty operations takes some forty times its size. */
  private static final int HEAP_PER_REQUEST = 128;

  private static final Logger LOG = LoggerFactory.getLogger("curia");

  final Service service;

  /** The replica's loop, on which the services live. */
  final EventLoop home;

  final Traffic traffic;
  final int maxRequestBytes;

  public Front(Service service, EventLoop home, long heapBytes, Timings timings) {
    this.home = home;
    this.service = service;
    traffic = new Traffic(heapBytes / 6, timings);
    maxRequestBytes = (int) Math.min(MAX_REQUEST_BYTES, heapBytes / HEAP_PER_REQUEST);
  }

  public void accept(Channel channel) {
    Traffic.Account account = traffic.new Account(channel);
    channel.config().setWriteBufferWaterMark(new WriteBufferWaterMark(128 << 10, 256 << 10));
    channel.pipeline().addLast(new Sniffer(account), new Guard(account));
  }

  public Usage usage(Status.Memory memory) {
    return new Usage(
        memory.usedBytes(),
        memory.limitBytes(),
        traffic.channels().size(),
        ClientPort.MAX_SOCKETS,
        traffic.requests.sum(),
        Map.copyOf(traffic.errors));
  }

  /**
   * Tells each client to make no more calls, and closes its connection once those in flight are
   * answered.
   */
  public ChannelGroupFuture close() {
    ChannelGroup all = new DefaultChannelGroup(home);
    all.addAll(traffic.channels());
    return all.close();
  }

  /** Tells the version of HTTP by the first bytes, and makes way for its handlers. */
  private final class Sniffer extends ByteToMessageDecoder {
    private static final String HTTP_2 = "PRI ";

    private final Traffic.Account account;

    Sniffer(Traffic.Account account) {
      this.account = account;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
      if (in.readableBytes() < HTTP_2.length()) {
        return;
      }
      ChannelPipeline pipeline = context.pipeline();
      pipeline.remove(Guard.class);
      String name = certificateName(pipeline.get(SslHandler.class));
      if (in.toString(in.readerIndex(), HTTP_2.length(), ISO_8859_1).equals(HTTP_2)) {
        new Http2Server(Front.this, account, name);
      } else {
        pipeline.addLast(
            new HttpServerCodec(),
            new HttpServerKeepAliveHandler(),
            new HttpServerExpectContinueHandler(),
            new Http1Server(Front.this, account, name));
      }
      pipeline.addLast(new Guard(account)).remove(this);
    }

    private static String certificateName(@Nullable SslHandler tls) {
      try {
        return tls == null
            ? ""
            : Objects.requireNonNullElse(
                Credentials.commonName(
                    (X509Certificate) tls.engine().getSession().getPeerCertificates()[0]),
                "");
      } catch (SSLPeerUnverifiedException none) {
        return "";
      }
    }
  }

  /**
   * The last handler, which ends a connection at an error, and stops reading from one that does not
   * read.
   */
  private static final class Guard extends ChannelInboundHandlerAdapter {
    private final Traffic.Account account;

    Guard(Traffic.Account account) {
      this.account = account;
    }

    /** Else a flood of pings would pile up their answers. */
    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      context.channel().config().setAutoRead(context.channel().isWritable());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      if (!(cause instanceof IOException || cause instanceof DecoderException)) {
        LOG.error(
            "Closed the connection of {} after an unexpected error",
            context.channel().remoteAddress(),
            cause);
      }
      account.drop();
    }
  }
}
