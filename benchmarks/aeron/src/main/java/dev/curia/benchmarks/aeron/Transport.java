package dev.curia.benchmarks.aeron;

import dev.curia.benchmarks.Data;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.YieldingIdleStrategy;

/** The settings that Aeron's replicas and its client share. */
final class Transport {
  static final String HOST = "127.0.0.1:";

  /** Without this, sockets that only send would bind every address. */
  static final String LOOPBACK = "|interface=127.0.0.1";

  static final String LARGE_MTU = "|mtu=32k";
  static final String INGRESS = "aeron:udp?term-length=4m" + LOOPBACK + LARGE_MTU;

  /** A read is a slot and a key. A write has a value too, and several may share a message. */
  static final int READ_BYTES = Integer.BYTES + Data.KEY_BYTES;

  static final int WRITE_BYTES = READ_BYTES + Data.VALUE_BYTES;

  private Transport() {}

  static IdleStrategy idleStrategy() {
    return new YieldingIdleStrategy();
  }

  static String directory(int basePort, Object owner) {
    return "/dev/shm/peers-" + basePort + "-" + owner;
  }

  static MediaDriver.Context driver(String directory, int firstPort) {
    return new MediaDriver.Context()
        .aeronDirectoryName(directory)
        .dirDeleteOnStart(true)
        .dirDeleteOnShutdown(true)
        .threadingMode(ThreadingMode.INVOKER)
        .termBufferSparseFile(true)
        .mtuLength(8192)
        .ipcMtuLength(8192)
        .socketSndbufLength(2 << 20)
        .socketRcvbufLength(2 << 20)
        .initialWindowLength(2 << 20)
        .receiverWildcardPortRange(firstPort + " " + (firstPort + 9));
  }
}
