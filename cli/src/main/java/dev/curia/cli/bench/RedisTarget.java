package dev.curia.cli.bench;

import dev.curia.cli.client.Endpoint;
import dev.curia.cli.client.Session;
import dev.curia.replication.config.Address;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A cluster that serves Redis's clients. */
final class RedisTarget implements Target {
  private static final int KEYS_AT_ONCE = 2000;
  private static final int BYTES_AT_ONCE = 1 << 20;

  private final List<Endpoint> servers;
  private List<Step> steps = List.of();

  RedisTarget(List<Endpoint> servers) {
    this.servers = servers;
  }

  @Override
  public List<Address> addresses() {
    return servers.stream().map(Endpoint::address).toList();
  }

  @Override
  public void check() throws IOException {
    for (Endpoint server : servers) {
      try (Session session = server.connect(PATIENCE)) {
        session.call("PING");
      }
    }
  }

  @Override
  public void prepare(
      Workload workload, RunKeys keys, String value, boolean fills, BooleanSupplier stopped)
      throws IOException {
    try (Session session = Endpoint.connectToAny(servers, PATIENCE)) {
      if (fills) {
        keys.fill(
            Math.min(KEYS_AT_ONCE, BYTES_AT_ONCE / value.length()),
            stopped,
            names -> send(session, "MSET", names.stream().flatMap(name -> Stream.of(name, value))));
      }
      steps = workload.steps(keys, value, session);
    }
  }

  private static void send(Session session, String command, Stream<String> arguments)
      throws IOException {
    session.call(Stream.concat(Stream.of(command), arguments).toArray(String[]::new));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void dial(int number, Client client, EventLoopGroup loop) {
    Endpoint server = servers.get(number);
    ChannelFutureListener greet =
        dialed -> {
          if (dialed.isSuccess()) {
            dialed.channel().writeAndFlush(Unpooled.wrappedBuffer(server.greeting()));
          } else {
            client.greeted.completeExceptionally(dialed.cause());
          }
        };
    new Bootstrap()
        .group(loop)
        .channel(NioSocketChannel.class)
        .option(
            ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(512, 8192, 1 << 20))
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                server.protect(channel);
                channel.pipeline().addLast(new RespWire(client, steps, channel));
              }
            })
        .connect(server.address().host(), server.address().port())
        .addListener(greet);
  }

  @Override
  public void remove(RunKeys keys) throws IOException {
    try (Session session = Endpoint.connectToAny(servers, PATIENCE)) {
      keys.remove(KEYS_AT_ONCE, names -> send(session, "DEL", names.stream()));
    }
  }
}
