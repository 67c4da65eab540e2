package dev.curia.cli.metrics;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.curia.replication.config.Address;
import dev.curia.server.Server;
import dev.curia.server.admin.Timings;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.prometheus.metrics.exporter.httpserver.MetricsHandler;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Serves {@code /metrics}, {@code /live} and {@code /ready}. Nothing here changes a replica. */
public final class MetricsServer implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 64;
  private static final int MAX_SECONDS = 10;

  private final HttpServer http;
  private final Latencies latencies = new Latencies();

  /** A connection takes a thread, so the limit on connections bounds these too. */
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new DefaultThreadFactory("curia-metrics", true));

  /** Takes the port at once, so that one in use is known before a replica starts. */
  public MetricsServer(Address address) throws IOException {
    System.setProperty("jdk.httpserver.maxConnections", Integer.toString(MAX_CONNECTIONS));
    System.setProperty("sun.net.httpserver.maxReqTime", Integer.toString(MAX_SECONDS));
    System.setProperty("sun.net.httpserver.maxRspTime", Integer.toString(MAX_SECONDS));
    try {
      http = HttpServer.create(address.resolve().get(0), 0);
    } catch (IOException e) {
      throw new IOException("cannot serve metrics on " + address + ": " + e.getMessage(), e);
    }
  }

  /** Where the server is to tell how long things take. */
  public Timings timings() {
    return latencies;
  }

  /** Starts to answer for this server, whose data is in that directory. */
  public void serve(Server server, Path data, Supplier<Optional<Instant>> certificateExpiry) {
    PrometheusRegistry registry = new PrometheusRegistry();
    registry.register(new ReplicaMetrics(server, data, certificateExpiry));
    registry.register(latencies);
    JvmMemoryMetrics.builder().register(registry);
    JvmGarbageCollectorMetrics.builder().register(registry);
    ProcessMetrics.builder().register(registry);
    HttpHandler metrics = new MetricsHandler(registry);
    http.createContext(
        "/",
        exchange -> {
          switch (exchange.getRequestURI().getPath()) {
            case "/metrics" -> metrics.handle(exchange);
            case "/live" -> judge(exchange, Reading.take(server).isPresent() ? "" : Reading.STUCK);
            case "/ready" ->
                judge(
                    exchange,
                    Reading.take(server)
                        .map(seen -> seen.status().trouble())
                        .orElse(Reading.STUCK));
            default -> answer(exchange, HTTP_NOT_FOUND, "try /metrics, /live or /ready");
          }
        });
    http.setExecutor(threads);
    http.start();
  }

  private static void judge(HttpExchange exchange, String trouble) throws IOException {
    answer(
        exchange,
        trouble.isEmpty() ? HTTP_OK : HTTP_UNAVAILABLE,
        trouble.isEmpty() ? "ok" : trouble);
  }

  private static void answer(HttpExchange exchange, int code, String text) throws IOException {
    try (exchange) {
      boolean head = exchange.getRequestMethod().equals("HEAD");
      byte[] body = head ? new byte[0] : (text + "\n").getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(code, head ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdown();
  }
}
