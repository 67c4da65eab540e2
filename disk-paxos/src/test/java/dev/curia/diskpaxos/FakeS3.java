package dev.curia.diskpaxos;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** An object store on loopback that misbehaves on request, as a real one cannot be made to. */
final class FakeS3 implements AutoCloseable {
  final Map<String, byte[]> objects = new ConcurrentHashMap<>();

  /** This many of the next PUTs take effect and then report an error. */
  final AtomicInteger repliesToLose = new AtomicInteger();

  final AtomicInteger conflictsToReport = new AtomicInteger();

  /** This many of the next requests get no answer. */
  final AtomicInteger requestsToStall = new AtomicInteger();

  volatile boolean ignoresConditions;
  private final HttpServer server;

  FakeS3() throws IOException {
    System.setProperty("aws.accessKeyId", "dummy");
    System.setProperty("aws.secretAccessKey", "dummy");
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.start();
  }

  String disk(String prefix) {
    return "s3://bucket/%s?endpoint=http://127.0.0.1:%d&region=us-east-1"
        .formatted(prefix, server.getAddress().getPort());
  }

  private void serve(HttpExchange exchange) throws IOException {
    if (requestsToStall.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      return;
    }
    try (exchange) {
      String key = exchange.getRequestURI().getPath();
      byte[] stored = objects.get(key);
      if (exchange.getRequestMethod().equals("PUT")) {
        put(exchange, key, stored);
      } else if (exchange.getRequestMethod().equals("DELETE")) {
        objects.remove(key);
        exchange.sendResponseHeaders(204, -1);
      } else if (stored == null) {
        fail(exchange, 404, "NoSuchKey");
      } else {
        exchange.getResponseHeaders().set("ETag", etag(stored));
        reply(exchange, 200, stored);
      }
    }
  }

  private void put(HttpExchange exchange, String key, byte[] stored) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    String ifMatch = exchange.getRequestHeaders().getFirst("If-Match");
    boolean stale = ifMatch != null && (stored == null || !ifMatch.equals(etag(stored)));
    boolean exists = stored != null && exchange.getRequestHeaders().containsKey("If-None-Match");
    if ((stale || exists) && !ignoresConditions) {
      fail(exchange, 412, "PreconditionFailed");
      return;
    }
    if (conflictsToReport.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      fail(exchange, 409, "ConditionalRequestConflict");
      return;
    }
    objects.put(key, body);
    if (repliesToLose.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      fail(exchange, 500, "InternalError");
    } else {
      exchange.sendResponseHeaders(200, -1);
    }
  }

  private static void fail(HttpExchange exchange, int status, String code) throws IOException {
    reply(exchange, status, Disks.bytes("<Error><Code>" + code + "</Code></Error>"));
  }

  private static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }

  private static String etag(byte[] content) {
    return "\"" + Integer.toHexString(Arrays.hashCode(content)) + "\"";
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
