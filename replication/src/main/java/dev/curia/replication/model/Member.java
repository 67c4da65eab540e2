package dev.curia.replication.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.util.List;

/**
 * A replica as its cluster records it.
 *
 * @param name its name
 * @param identity that of its data directory, or 0 while it is only invited
 * @param address the one given when it was added or moved; empty for a founder
 */
public record Member(String name, long identity, String address) {
  public static void encode(List<Member> members, Encoder out) {
    Lists.encode(
        members,
        out,
        member -> out.string(member.name).int64(member.identity).string(member.address));
  }

  public static List<Member> decode(Decoder in) {
    return Lists.decode(in, () -> new Member(in.string(), in.int64(), in.string()));
  }
}
