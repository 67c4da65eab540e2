package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.redis.RedisServer;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Scanner;

public class Consumer {
  public static void main(String[] args) throws Exception {
    var builder = RedisServer.builder(new InetSocketAddress("127.0.0.1", 0));
    try (var server = builder.start(one -> one.cluster("a", "a=127.0.0.1:0").open(Path.of(args[0])));
        var socket = new Socket("127.0.0.1", server.address().getPort())) {
      server.replica().ready().join();
      socket.getOutputStream().write("EVAL \"return 'works'\" 0\r\n".getBytes(UTF_8));
      Scanner reply = new Scanner(socket.getInputStream(), UTF_8);
      reply.nextLine();
      System.out.println(reply.nextLine());
    }
  }
}
