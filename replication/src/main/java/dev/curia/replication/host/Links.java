package dev.curia.replication.host;

import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.node.Limits;
import dev.curia.replication.node.Platform;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The connections to the other replicas: one for each, which either end may have dialed. */
@SuppressWarnings("FutureReturnValueIgnored")
final class Links implements Platform.Network {
  /** Heartbeats come many times a second, so a link that is silent this long is dead. */
  private static final long SILENCE_MICROS = 4_000_000;

  private static final long RIVAL_MICROS = 500_000;
  private static final long TICK_MICROS = 10_000;

  /** With more connections that have not said who they are, the oldest is closed. */
  private static final int MAX_STRANGERS = 64;

  private static final int MAX_QUEUED_BYTES = 2 * Limits.MAX_FRAME_BYTES;

  private final String name;
  private final EventLoop loop;
  private final PeerSecurity security;
  private final Receiver receiver;
  private final Dialer dialer;
  private final Map<String, Link> byPeer = new HashMap<>();
  private final Set<Link> strangers = new LinkedHashSet<>();
  private @Nullable Channel listener;
  private long nextTickMicros;
  private boolean closed;

  /** Takes what the links bring. */
  interface Receiver {
    /** Throws {@link MalformedException} to have the link closed. */
    void receive(String from, byte[] frame);

    void hearing(String from);

    void disconnected(String from);

    void warn(String text);
  }

  Links(String name, EventLoop loop, PeerSecurity security, Receiver receiver) {
    this.name = name;
    this.loop = loop;
    this.security = security;
    this.receiver = receiver;
    this.dialer = new Dialer(loop, this, security);
  }

  void listen(Address address) throws IOException {
    ServerSocketChannel socket = ServerSocketChannel.open();
    try {
      socket.bind(address.resolve().get(0));
    } catch (IOException e) {
      socket.close();
      throw new IOException("cannot listen for peers on " + address + ": " + e.getMessage(), e);
    }
    listener =
        new ServerBootstrap()
            .group(loop)
            .channelFactory(
                (ChannelFactory<ServerChannel>) () -> new NioServerSocketChannel(socket))
            .childHandler(initializer(null))
            .register()
            .channel();
  }

  ChannelInitializer<Channel> initializer(@Nullable String dialed) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        channel
            .config()
            .setWriteBufferWaterMark(
                new WriteBufferWaterMark(MAX_QUEUED_BYTES / 2, MAX_QUEUED_BYTES))
            .setRecvByteBufAllocator(
                new AdaptiveRecvByteBufAllocator(4 << 10, 16 << 10, 256 << 10));
        security.protect(channel, dialed != null);
        channel.pipeline().addLast(new Link(Links.this, channel, dialed));
      }
    };
  }

  @Override
  public long queuedMicros(String to) {
    return 0;
  }

  @Override
  public int version(String peer) {
    return 1;
  }

  @Override
  public void require(int version) {}

  @Override
  public void send(String to, byte[] frame, int length, boolean urgent) {
    Link link = byPeer.get(to);
    if (link != null) {
      link.send(frame, length);
    }
  }

  @Override
  public void locate(Map<String, List<String>> addresses) {
    dialer.locate(addresses);
  }

  boolean has(String peer) {
    return byPeer.containsKey(peer);
  }

  void tick() {
    long now = SystemClock.INSTANCE.monotonicMicros();
    if (now >= nextTickMicros && !closed) {
      nextTickMicros = now + TICK_MICROS / 2;
      for (Link link : all()) {
        if (now - link.heardMicros > SILENCE_MICROS) {
          link.close();
        }
      }
      dialer.tick(now);
    }
  }

  private List<Link> all() {
    List<Link> all = new ArrayList<>(byPeer.values());
    all.addAll(strangers);
    return all;
  }

  void opened(Link link) {
    strangers.add(link);
    if (closed) {
      link.close();
    } else if (link.dialed != null) {
      greet(link, link.dialed);
    }
    if (strangers.size() > MAX_STRANGERS) {
      Link oldest = strangers.iterator().next();
      strangers.remove(oldest);
      oldest.close();
    }
  }

  private void greet(Link link, String peer) {
    byte[] hello = new Hello(name, peer).toBytes();
    link.send(hello, hello.length);
  }

  void received(Link link, byte[] frame) {
    if (link.peer != null) {
      receiver.receive(link.peer, frame);
      return;
    }
    Hello hello = Hello.decode(frame);
    if (link.dialed == null) {
      // Also before a refusal, so that the other end can name the cause.
      greet(link, hello.from());
    }
    String objection = objection(link, hello);
    if (objection != null) {
      throw new MalformedException(objection);
    }
    adopt(link, hello.from());
  }

  private @Nullable String objection(Link link, Hello hello) {
    if (!security.proves(link.channel, hello.from())) {
      return "it calls itself '" + hello.from() + "', but its certificate has another common name";
    } else if (!hello.sharesVersion()) {
      return "its release shares no wire version with this one; upgrade one release at a time";
    } else if (link.dialed != null && !link.dialed.equals(hello.from())) {
      return "the replica there is '" + hello.from() + "'; check the addresses";
    } else if (!hello.to().equals(name) || hello.from().equals(name)) {
      return "'%s' looks for '%s' here; check its addresses".formatted(hello.from(), hello.to());
    }
    return null;
  }

  /** When both ends dial at once, both keep the link that the lower name dialed. */
  private void adopt(Link link, String peer) {
    Link old = byPeer.get(peer);
    long now = SystemClock.INSTANCE.monotonicMicros();
    boolean shouldDial = name.compareTo(peer) < 0;
    if (old != null
        && (old.dialed != null) == shouldDial
        && (link.dialed != null) != shouldDial
        && now - old.heardMicros < RIVAL_MICROS) {
      link.close();
      return;
    }
    strangers.remove(link);
    link.peer = peer;
    link.heardMicros = now;
    byPeer.put(peer, link);
    if (old != null) {
      old.close();
    }
  }

  void hearing(String peer) {
    receiver.hearing(peer);
  }

  void closed(Link link) {
    strangers.remove(link);
    if (link.peer != null && byPeer.remove(link.peer, link)) {
      receiver.disconnected(link.peer);
    }
  }

  /** A broken connection is no news, but a refused one is. */
  void failed(Link link, Throwable failure) {
    Throwable cause =
        failure instanceof DecoderException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    String who =
        link.dialed != null
            ? "to " + link.dialed
            : link.channel.remoteAddress() instanceof InetSocketAddress remote
                ? "from " + remote.getAddress().getHostAddress()
                : "from a peer";
    if (cause instanceof NotSslRecordException) {
      warn("refused a link " + who + ": it does not use TLS");
    } else if (cause instanceof SSLException) {
      warn(
          "refused a link %s: TLS failed (%s); both ends need certificates from one authority"
              .formatted(who, cause.getMessage()));
    } else if (!(cause instanceof IOException)) {
      warn("refused a link " + who + ": " + cause.getMessage());
    }
  }

  void warn(String text) {
    receiver.warn(text);
  }

  void close() {
    closed = true;
    dialer.close();
    all().forEach(Link::close);
    if (listener != null) {
      listener.close();
    }
  }
}
