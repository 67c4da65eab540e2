package dev.curia.replication.host;

import io.netty.bootstrap.Bootstrap;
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

/** Keeps trying to connect to each known replica that has no link. */
@SuppressWarnings("FutureReturnValueIgnored")
final class Dialer {
  private static final long FIRST_RETRY_MICROS = 20_000;
  private static final long LAST_RETRY_MICROS = 250_000;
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
    private int attempts;
    private long notBeforeMicros;
    private boolean busy;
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
    targets.forEach(
        (name, target) -> {
          if (links.has(name)) {
            target.attempts = 0;
          } else if (!target.busy && now >= target.notBeforeMicros) {
            target.busy = true;
            List<String> addresses = target.addresses;
            CompletableFuture.supplyAsync(() -> resolve(addresses), lookups)
                .thenAcceptAsync(found -> dial(name, target, found), loop);
          }
        });
  }

  private List<InetSocketAddress> resolve(List<String> addresses) {
    List<InetSocketAddress> found = new ArrayList<>();
    for (String address : addresses) {
      try {
        Address.parse(address).resolve().stream().filter(security::allows).forEach(found::add);
      } catch (UnknownHostException e) {
        loop.execute(() -> links.warn("cannot look up the host of " + address + "; still trying"));
      }
    }
    return found;
  }

  private void dial(String name, Target target, List<InetSocketAddress> found) {
    if (found.isEmpty() || lookups.isShutdown()) {
      ended(target);
      return;
    }
    new Bootstrap()
        .group(loop)
        .channel(NioSocketChannel.class)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
        .handler(links.initializer(name))
        .connect(found.get(Math.floorMod(target.attempts, found.size())))
        .channel()
        .closeFuture()
        .addListener(closed -> ended(target));
  }

  private static void ended(Target target) {
    long pause = Math.min(LAST_RETRY_MICROS, FIRST_RETRY_MICROS * target.attempts++);
    target.notBeforeMicros = SystemClock.INSTANCE.monotonicMicros() + pause;
    target.busy = false;
  }

  void close() {
    targets.clear();
    lookups.shutdown();
  }
}
