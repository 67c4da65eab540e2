package dev.curia.etcd.transport;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a request says before its body.
 *
 * @param headers gives the value of a header by its name in lower case, or null
 */
record Head(
    CharSequence verb,
    CharSequence path,
    Function<AsciiString, @Nullable CharSequence> headers,
    String certificateName) {
  private static final AsciiString TOKEN = AsciiString.cached("token");
  private static final AsciiString HAS_LEADER = AsciiString.cached("hasleader");
  private static final AsciiString GATEWAY_HAS_LEADER =
      AsciiString.cached("grpc-metadata-hasleader");
  private static final String BEARER = "Bearer ";

  String token() {
    CharSequence given = headers.apply(TOKEN);
    String token =
        Objects.toString(given == null ? headers.apply(HttpHeaderNames.AUTHORIZATION) : given, "");
    return token.startsWith(BEARER) ? token.substring(BEARER.length()) : token;
  }

  boolean needsQuorum() {
    return AsciiString.contentEquals("true", headers.apply(HAS_LEADER))
        || AsciiString.contentEquals("true", headers.apply(GATEWAY_HAS_LEADER));
  }

  /**
   * A browser lets any page post to any address, and says which page it was. The page cannot hide
   * that, even if its own name has been made to lead here.
   */
  boolean isFromWebPage() {
    return headers.apply(HttpHeaderNames.ORIGIN) != null;
  }
}
