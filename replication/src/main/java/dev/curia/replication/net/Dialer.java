package dev.curia.replication.net;

import dev.curia.replication.config.Address;
import dev.curia.replication.time.SystemClock;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Keeps trying to connect to each known replica that has no link, or a silent one. Attempts
 * overlap, since TCP repeats a lost one only after a second or more. Each ends within 4 s, which
 * bounds their number.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Dialer {
  private static final long FIRST_RETRY_MICROS = 20_000;

  /**
   * A blank replica must be found in the 250 ms for which it listens before it founds a cluster.
   */
  private static final long LAST_RETRY_MICROS = 100_000;

  private static final long OVERLAP_MICROS = 300_000;

  /** An attempt that is connected but unanswered has more likely met a frozen peer than a loss. */
  private static final long CONNECTED_OVERLAP_MICROS = 500_000;

  private static final int CONNECT_MILLIS = 2_000;

  private final EventLoop loop;
  private final Links links;
  private final PeerSecurity security;
  private final Map<String, Target> targets = new HashMap<>();

  /** A lookup may block. There is at most one for each target. */
  private final ExecutorService lookups =
      Executors.newCachedThreadPool(new DefaultThreadFactory("curia-lookup", true));

  private static final class Target {
    private List<String> addresses = List.of();
    private List<InetSocketAddress> found = List.of();
    private final List<Channel> open = new ArrayList<>();
    private int attempts;
    private long beganMicros;
    private long notBeforeMicros;
    private boolean lookingUp;

    boolean isDue(long now) {
      if (open.isEmpty() && !lookingUp) {
        return now >= notBeforeMicros;
      }
      boolean connected = !open.isEmpty() && open.get(open.size() - 1).isActive();
      return now >= notBeforeMicros
          && now - beganMicros >= (connected ? CONNECTED_OVERLAP_MICROS : OVERLAP_MICROS);
    }
  }

  Dialer(EventLoop loop, Links links, PeerSecurity security) {
    this.loop = loop;
    this.links = links;
    this.security = security;
  }

  void locate(Map<String, List<String>> addresses) {
    targets.keySet().retainAll(addresses.keySet());
    addresses.forEach(
        (name, list) -> targets.computeIfAbsent(name, absent -> new Target()).addresses = list);
  }

  void tick(long now) {
    targets.forEach((name, target) -> {
      if (links.hears(name, now)) {
        target.attempts = 0;
        giveUpUnconnected(target);
      } else if (target.isDue(now)) {
        target.beganMicros = now;
        begin(name, target);
      }
    });
  }

  /** One that is connected runs its course, since the other end may already use it. */
  private static void giveUpUnconnected(Target target) {
    if (!target.open.isEmpty()) {
      target.open.stream().filter(it -> !it.isActive()).toList().forEach(Channel::close);
      target.open.clear();
    }
  }

  private void begin(String name, Target target) {
    if (target.lookingUp) {
      // The fault that took the link may have taken the name server too.
      dial(name, target);
      return;
    }
    target.lookingUp = true;
    List<String> addresses = target.addresses;
    CompletableFuture.supplyAsync(() -> resolve(addresses), lookups)
        .thenAcceptAsync(
            found -> {
              target.lookingUp = false;
              target.found = found;
              dial(name, target);
            },
            loop);
  }

  private List<InetSocketAddress> resolve(List<String> addresses) {
    List<InetSocketAddress> found = new ArrayList<>();
    for (String address : addresses) {
      try {
        // A member that is listed with port 0 has to do the dialing.
        Address.parseWithAnyPort(address).resolve().stream()
            .filter(place -> place.getPort() != 0 && security.allows(place))
            .forEach(found::add);
      } catch (UnknownHostException e) {
        loop.execute(() -> links.warn("cannot look up the host of " + address + "; still trying"));
      }
    }
    return found;
  }

  private void dial(String name, Target target) {
    long now = SystemClock.INSTANCE.monotonicMicros();
    if (lookups.isShutdown() || links.hears(name, now)) {
      return;
    } else if (target.found.isEmpty()) {
      target.notBeforeMicros = now + LAST_RETRY_MICROS;
      return;
    }
    Channel channel =
        new Bootstrap()
            .group(loop)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
            .handler(links.initializer(name))
            .connect(target.found.get(Math.floorMod(target.attempts++, target.found.size())))
            .channel();
    target.open.add(channel);
    channel.closeFuture().addListener(closed -> ended(target, channel));
  }

  private void ended(Target target, Channel channel) {
    if (target.open.remove(channel) && target.open.isEmpty() && !lookups.isShutdown()) {
      // Each of several addresses gets its turn within the pause.
      long pause =
          Math.min(LAST_RETRY_MICROS, FIRST_RETRY_MICROS * target.attempts)
              / Math.max(1, target.found.size());
      target.notBeforeMicros = SystemClock.INSTANCE.monotonicMicros() + pause;
      loop.schedule(
          () -> links.tick(SystemClock.INSTANCE.monotonicMicros()), pause, TimeUnit.MICROSECONDS);
    }
  }

  void close() {
    targets.clear();
    lookups.shutdown();
  }
}
