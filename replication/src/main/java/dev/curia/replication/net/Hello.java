package dev.curia.replication.net;

import dev.curia.replication.config.MemberList;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;

/**
 * The first frame in each direction of a link. Its form never changes, so any two releases can tell
 * whether they share a version of the wire format.
 */
record Hello(int oldestVersion, int newestVersion, String from, String to) {
  static final int MAX_BYTES = 512;
  static final int OLDEST_VERSION = 1;

  private static final long MAGIC = 0x4355524941504552L;

  byte[] toBytes() {
    Encoder out = new Encoder().int64(MAGIC).int32(oldestVersion).int32(newestVersion);
    return out.string(from).string(to).toBytes();
  }

  static Hello decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    if (in.int64() == MAGIC) {
      Hello hello = new Hello(in.int32(), in.int32(), in.string(), in.string());
      if (MemberList.isName(hello.from) && MemberList.isName(hello.to)) {
        return hello;
      }
    }
    throw new MalformedException("it does not greet like a replica");
  }
}
