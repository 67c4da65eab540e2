package dev.curia.etcd.api;

import com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/**
 * One method of a service.
 *
 * @param path its path in gRPC
 * @param jsonPath its path under {@code /v3/} in the gateway, or empty
 * @param request an empty request
 * @param response an empty response
 */
public record Method<Q extends Message, R extends Message>(
    String path, String jsonPath, Q request, R response, Shape shape) {
  /** Which sides may send more than one message. */
  public enum Shape {
    UNARY,
    MANY_RESPONSES,
    MANY_BOTH_WAYS
  }

  @Override
  public String toString() {
    return path;
  }

  /** Methods are constants, and the hash of a message is slow. */
  @Override
  public int hashCode() {
    return path.hashCode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Method<?, ?> method && path.equals(method.path);
  }
}
