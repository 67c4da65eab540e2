package dev.curia.replication.net;

import dev.curia.replication.config.Address;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.model.Settings;
import dev.curia.replication.platform.Platform;
import dev.curia.replication.time.SystemClock;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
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

/**
 * The connections to the other replicas: one for each, which either end may have dialed.
 *
 * <p>The end that dials a second link decides whether it replaces the first, and the other end
 * follows. A thawed replica finds greetings that were given up long ago, and they cost it nothing.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Links implements Platform.Network {
  /** Heartbeats come many times a second, so a link that is silent this long is dead. */
  private static final long SILENCE_MICROS = 4_000_000;

  /** After this silence another link is dialed, since TCP retries this one ever more seldom. */
  private static final long DOUBT_MICROS = 700_000;

  /** The rest of a longer gap between ticks is this loop's pause, not the peers' silence. */
  private static final long PAUSE_MICROS = 200_000;

  private static final long RIVAL_MICROS = 500_000;
  private static final long TICK_MICROS = 5_000;

  /** With more connections that are not yet in use, the oldest is closed. */
  private static final int MAX_STRANGERS = 64;

  private final String name;
  private final EventLoop loop;
  private final PeerSecurity security;
  private final Receiver receiver;
  private final Dialer dialer;
  private final Map<String, Link> byPeer = new HashMap<>();
  private final Set<Link> strangers = new LinkedHashSet<>();
  private @Nullable Channel listener;
  private int oldestVersion = Hello.OLDEST_VERSION;
  private long tickedMicros = SystemClock.INSTANCE.monotonicMicros();
  private boolean closed;

  /** Takes what the links bring. */
  public interface Receiver {
    /** Throws {@link MalformedException} to have the link closed. */
    void receive(String from, byte[] frame);

    void hearing(String from);

    void disconnected(String from);

    void warn(String text);
  }

  public Links(String name, EventLoop loop, PeerSecurity security, Receiver receiver) {
    this.name = name;
    this.loop = loop;
    this.security = security;
    this.receiver = receiver;
    this.dialer = new Dialer(loop, this, security);
  }

  /** Returns the address, with the port that was chosen if it had port 0. */
  public Address listen(Address address) throws IOException {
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
    return new Address(address.host(), socket.socket().getLocalPort());
  }

  ChannelInitializer<Channel> initializer(@Nullable String dialed) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        channel
            .config()
            .setRecvByteBufAllocator(
                new AdaptiveRecvByteBufAllocator(4 << 10, 16 << 10, 256 << 10));
        security.protect(channel, dialed != null);
        channel.pipeline().addLast(new Link(Links.this, channel, dialed));
      }
    };
  }

  @Override
  public long queuedMicros(String to) {
    Link link = byPeer.get(to);
    return link == null ? 0 : link.queuedMicros();
  }

  @Override
  public int version(String peer) {
    Link link = byPeer.get(peer);
    return link != null && link.isOpen() ? link.version : 0;
  }

  @Override
  public void require(int version) {
    if (version > oldestVersion) {
      oldestVersion = version;
      for (Link link : all()) {
        if (link.peer != null && link.version < version) {
          link.close();
        }
      }
    }
  }

  @Override
  public void send(String to, byte[] frame, int length, boolean urgent) {
    Link link = byPeer.get(to);
    if (link != null) {
      link.send(frame, length, urgent);
    }
  }

  @Override
  public void locate(Map<String, List<String>> addresses) {
    dialer.locate(addresses);
  }

  /** Whether there is a link to the peer, and it has not fallen silent. */
  boolean hears(String peer, long now) {
    Link link = byPeer.get(peer);
    return link != null && link.isOpen() && now - link.heardMicros < DOUBT_MICROS;
  }

  /** Call it at least every 100 ms. */
  public void tick() {
    long now = SystemClock.INSTANCE.monotonicMicros();
    if (now - tickedMicros >= TICK_MICROS) {
      tick(now);
    }
  }

  void tick(long now) {
    long pause = Math.max(0, now - tickedMicros - PAUSE_MICROS);
    tickedMicros = now;
    for (Link link : all()) {
      link.heardMicros = Math.min(now, link.heardMicros + pause);
      if (now - link.heardMicros > SILENCE_MICROS) {
        link.close();
      }
    }
    if (!closed) {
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
    byte[] hello = new Hello(oldestVersion, Settings.NEWEST, name, peer).toBytes();
    link.send(hello, hello.length, false);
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
    link.peer = hello.from();
    link.version = Math.min(hello.newestVersion(), Settings.NEWEST);
    greeted(link, hello.from());
  }

  private @Nullable String objection(Link link, Hello hello) {
    if (!security.proves(link.channel, hello.from())) {
      return "it calls itself '" + hello.from() + "', but its certificate has another common name";
    } else if (hello.newestVersion() < oldestVersion) {
      return "'%s' runs an older release than the cluster, and must be upgraded"
          .formatted(hello.from());
    } else if (hello.oldestVersion() > Settings.NEWEST) {
      return "'%s' needs a newer release than this replica runs; upgrade this replica"
          .formatted(hello.from());
    } else if (link.dialed != null && !link.dialed.equals(hello.from())) {
      return "the replica there is '" + hello.from() + "'; check the addresses";
    } else if (!hello.to().equals(name) || hello.from().equals(name)) {
      return "'%s' looks for '%s' here; check its addresses".formatted(hello.from(), hello.to());
    }
    return null;
  }

  private void greeted(Link link, String peer) {
    Link old = byPeer.get(peer);
    long now = SystemClock.INSTANCE.monotonicMicros();
    if (old == null || !old.isOpen()) {
      adopt(link, peer);
    } else if (!link.hasReceipts()) {
      // Version 1 has no way to confirm a link, so each end applies this rule by itself.
      adoptUnless(outranks(old, link, peer) && now - old.heardMicros < RIVAL_MICROS, link, peer);
    } else if (link.dialed != null) {
      adoptUnless(hears(peer, now) && !outranks(link, old, peer), link, peer);
    }
  }

  /** The end that dialed the link uses it, and has closed any other that it had. */
  void confirmed(Link link) {
    if (link.peer != null && strangers.contains(link)) {
      Link old = byPeer.get(link.peer);
      boolean crossed =
          old != null
              && old.isOpen()
              && outranks(old, link, link.peer)
              && SystemClock.INSTANCE.monotonicMicros() - old.adoptedMicros < DOUBT_MICROS;
      adoptUnless(crossed, link, link.peer);
    }
  }

  /** When both ends dial at once, both keep the link that the lower name dialed. */
  private boolean outranks(Link link, Link other, String peer) {
    boolean isLower = name.compareTo(peer) < 0;
    return (link.dialed != null) == isLower && (other.dialed != null) != isLower;
  }

  private void adoptUnless(boolean loses, Link link, String peer) {
    if (loses) {
      link.close();
    } else {
      adopt(link, peer);
    }
  }

  private void adopt(Link link, String peer) {
    strangers.remove(link);
    link.adoptedMicros = SystemClock.INSTANCE.monotonicMicros();
    link.heardMicros = link.adoptedMicros;
    if (link.dialed != null && link.hasReceipts()) {
      link.confirm();
    }
    Link old = byPeer.put(peer, link);
    if (old != null) {
      old.close();
    }
  }

  void hearing(String peer) {
    receiver.hearing(peer);
  }

  void closed(Link link) {
    strangers.remove(link);
    String peer = link.peer;
    if (peer != null && byPeer.remove(peer, link)) {
      // The end of the old link may come before the confirmation of the new one.
      strangers.stream()
          .filter(next -> next.isOpen() && peer.equals(next.peer))
          .reduce((earlier, later) -> later)
          .ifPresentOrElse(next -> adopt(next, peer), () -> receiver.disconnected(peer));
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

  public void close() {
    closed = true;
    dialer.close();
    all().forEach(Link::close);
    if (listener != null) {
      listener.close();
    }
  }
}
