package dev.curia.verification.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Finds free loopback ports. They lie below the range of outgoing connections, one of which could
 * otherwise take a replica's port while it restarts.
 */
public final class Ports {
  private static final int FIRST = 12_000;
  private static final int END = 32_000;
  private static int next = ThreadLocalRandom.current().nextInt(FIRST, END);

  private Ports() {}

  /** A free port. */
  public static int free() {
    return freeRange(1);
  }

  /** The first of this many free ports in a row. */
  public static synchronized int freeRange(int count) {
    while (true) {
      int first = next + count > END ? FIRST : next;
      next = first + count;
      if (IntStream.range(first, next).allMatch(Ports::isFree)) {
        return first;
      }
    }
  }

  static String address(int port) {
    return "127.0.0.1:" + port;
  }

  private static boolean isFree(int port) {
    try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
