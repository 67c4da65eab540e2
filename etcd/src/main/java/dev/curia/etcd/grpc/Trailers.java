package dev.curia.etcd.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.ReadOnlyHttp2Headers;
import io.netty.util.AsciiString;
import java.net.URLDecoder;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** How a call ended, as headers. */
public final class Trailers {
  public static final AsciiString CONTENT_TYPE = AsciiString.cached("application/grpc");
  private static final AsciiString STATUS = AsciiString.cached("grpc-status");
  private static final AsciiString MESSAGE = AsciiString.cached("grpc-message");

  public static final Http2Headers SUCCESS =
      ReadOnlyHttp2Headers.trailers(false, STATUS, AsciiString.cached("0"));

  private Trailers() {}

  public static Http2Headers of(EtcdException failure) {
    String text = URLEncoder.encode(failure.text, UTF_8).replace("+", "%20");
    return new DefaultHttp2Headers().setInt(STATUS, failure.code.number()).set(MESSAGE, text);
  }

  /** Null if the call ended well. */
  public static @Nullable EtcdException failureIn(Http2Headers trailers) {
    Code code = Code.of(trailers.getInt(STATUS, Code.UNKNOWN.number()));
    return code == Code.OK
        ? null
        : code.because(
            URLDecoder.decode(
                trailers.get(MESSAGE, "no reason was given").toString().replace("+", "%2B"),
                UTF_8));
  }
}
