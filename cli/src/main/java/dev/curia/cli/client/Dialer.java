package dev.curia.cli.client;

import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;

/**
 * Connects to one endpoint.
 *
 * @param <E> an endpoint
 * @param <C> what comes of it
 */
interface Dialer<E, C> {
  C dial(E endpoint) throws IOException;

  /** Takes the first that works, or names what is wrong with each. */
  static <E, C> C toAny(List<E> endpoints, Dialer<E, C> dialer) throws IOException {
    StringJoiner problems = new StringJoiner("; ");
    for (E endpoint : endpoints) {
      try {
        return dialer.dial(endpoint);
      } catch (IOException e) {
        problems.add(e.getMessage());
      }
    }
    throw new IOException(problems.toString());
  }
}
