package dev.curia.etcd.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonStreamParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.HealthResponse;
import dev.curia.replication.machine.MalformedException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.ByteArrayOutputStream;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A call through the JSON gateway. It starts once its whole body has come. */
final class JsonExchange extends Exchange {
  /** JSON is slow to print, and the replica's thread may be the one to print it. */
  private static final int MAX_RESPONSE_BYTES = 16 << 20;

  private static final Pattern GATEWAY = Pattern.compile("/v3(?:beta)?/(?:kv/(?=lease/))?(.+)");
  private static final Set<String> PROBES = Set.of("/health", "/readyz");

  private static final JsonFormat.Parser PARSER = JsonFormat.parser().ignoringUnknownFields();
  private static final JsonFormat.Printer PRINTER =
      JsonFormat.printer().preservingProtoFieldNames().omittingInsignificantWhitespace();

  private final Output output;
  private final String verb;
  private final String path;
  private final boolean isFromWebPage;
  private ByteArrayOutputStream body = new ByteArrayOutputStream();
  private boolean hasResponded;

  /** The response, in either version of HTTP. */
  interface Output {
    /** The length is -1 for a stream. */
    void begin(int status, int length);

    ChannelFuture write(ByteBuf bytes);

    void end();
  }

  JsonExchange(Front front, Traffic.Account account, Head head, Output output) {
    super(front, account, head);
    this.output = output;
    verb = head.verb().toString();
    path = new QueryStringDecoder(head.path().toString()).rawPath();
    isFromWebPage = head.isFromWebPage();
    hold(head.path().length());
  }

  @Override
  void read(ByteBuf bytes, boolean isLast) {
    Refusal.TOO_LARGE.when(body.size() + bytes.readableBytes() > front.maxRequestBytes / 3 * 4);
    hold(2L * bytes.readableBytes());
    body.writeBytes(ByteBufUtil.getBytes(bytes));
    if (isLast) {
      String text = body.toString(UTF_8);
      hold(-2L * body.size());
      body = new ByteArrayOutputStream();
      route(text);
    }
  }

  private void route(String text) {
    if (path.equals("/version") || path.equals("/livez")) {
      respond(
          Code.OK, "{\"etcdserver\":\"%1$s\",\"etcdcluster\":\"%1$s\"}".formatted(Methods.VERSION));
      end();
      return;
    } else if (PROBES.contains(path)) {
      call(Methods.HEALTH, "");
      return;
    }
    Matcher gateway = GATEWAY.matcher(path);
    String name = gateway.matches() ? gateway.group(1) : "/";
    Method<?, ?> method =
        Methods.all().stream()
            .filter(one -> one.jsonPath().equals(name))
            .findAny()
            .orElseThrow(() ->
                Code.NOT_FOUND.because(
                    "curia: no such path; this port serves etcd's API under /v3/"));
    if (!verb.equals("POST")) {
      throw Code.UNIMPLEMENTED.because("curia: the gateway takes only POST");
    } else if (isFromWebPage) {
      throw Code.PERMISSION_DENIED.because(
          "curia: the gateway takes no request from a web page, which the Origin header shows");
    }
    call(method, text);
  }

  private void call(Method<?, ?> method, String text) {
    open(method);
    if (text.isBlank()) {
      deliver(method.request());
    } else if (method.shape() != Method.Shape.MANY_BOTH_WAYS) {
      deliver(parse(method, text));
    } else {
      try {
        new JsonStreamParser(text).forEachRemaining(one -> deliver(parse(method, one.toString())));
      } catch (JsonParseException e) {
        throw new MalformedException("it is not JSON");
      }
    }
    endInput();
  }

  private static Message parse(Method<?, ?> method, String json) {
    Message.Builder request = method.request().newBuilderForType();
    try {
      PARSER.merge(json, request);
    } catch (InvalidProtocolBufferException e) {
      String reason = String.valueOf(e.getMessage());
      throw new MalformedException(reason.substring(0, Math.min(reason.length(), 200)));
    }
    return request.build();
  }

  @Override
  void write(Message response) {
    if (response instanceof HealthResponse health) {
      boolean isServing = health.getStatus() == HealthResponse.Serving.SERVING;
      respond(
          isServing ? Code.OK : Code.UNAVAILABLE,
          "{\"health\":\"%b\",\"reason\":\"%s\"}"
              .formatted(isServing, isServing ? "" : "no quorum, or stopping"));
    } else if (response.getSerializedSize()
        > Math.min(MAX_RESPONSE_BYTES, 2L * front.maxRequestBytes)) {
      throw Code.RESOURCE_EXHAUSTED.because(
          "curia: the reply is too large for JSON; ask for it in pages, or use gRPC");
    } else if (isUnary()) {
      respond(Code.OK, print(response));
    } else {
      stream("{\"result\":" + print(response) + "}\n");
    }
  }

  private static String print(Message message) {
    try {
      return PRINTER.print(message);
    } catch (InvalidProtocolBufferException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private void respond(Code code, String json) {
    ByteBuf bytes = Unpooled.wrappedBuffer(json.getBytes(UTF_8));
    hasResponded = true;
    output.begin(code.httpStatus, bytes.readableBytes());
    track(bytes.readableBytes(), output.write(bytes));
  }

  private void stream(String json) {
    if (!hasResponded) {
      hasResponded = true;
      output.begin(Code.OK.httpStatus, -1);
    }
    ByteBuf bytes = Unpooled.wrappedBuffer(json.getBytes(UTF_8));
    track(bytes.readableBytes(), output.write(bytes));
  }

  /** An error has the fields of every release of etcd, since clients read one or another. */
  @Override
  void finish(@Nullable EtcdException failure) {
    if (failure == null && !hasResponded) {
      respond(Code.OK, "");
    } else if (failure != null) {
      JsonObject error = new JsonObject();
      error.addProperty("code", failure.code.number());
      error.addProperty("message", failure.text);
      if (hasResponded) {
        error.addProperty("grpc_code", failure.code.number());
        error.addProperty("http_code", failure.code.httpStatus);
        stream("{\"error\":" + error + "}\n");
      } else {
        error.addProperty("error", failure.text);
        respond(failure.code, error.toString());
      }
    }
    output.end();
  }
}
