package dev.curia.replication.model;

import dev.curia.replication.caesar.Quorums;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Version;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A period with fixed members and version: one instance of the protocol.
 *
 * @param cluster a hash of the founders' identities
 * @param origin a checksum of the backup that the cluster started from, or 0
 * @param number counts up from 0
 * @param openedBy the command that closed the epoch before, if a command did
 * @param members the voters, in order of name
 * @param invited replicas that may follow, and become voters once they are current
 * @param retired the identities that were removed or replaced
 * @param witness the id of the store that settles how this epoch ends, or 0
 * @param version what its members may send, store and run
 */
public record Epoch(
    long cluster,
    long origin,
    long number,
    long openedBy,
    List<Member> members,
    List<Member> invited,
    List<Long> retired,
    long witness,
    Version version) {

  public static Epoch first(long cluster, long origin, List<Member> founders, Version version) {
    return new Epoch(cluster, origin, 0, Ids.NONE, founders, List.of(), List.of(), 0, version);
  }

  /** The number of the voter with this identity, or {@link Quorums#FOLLOWER}. */
  public int indexOf(long identity) {
    for (int index = 0; index < members.size(); index++) {
      if (members.get(index).identity() == identity) {
        return index;
      }
    }
    return Quorums.FOLLOWER;
  }

  /** The voters and the invited, in order of name. */
  public List<Member> everyone() {
    return sorted(Stream.concat(members.stream(), invited.stream()));
  }

  public List<String> names() {
    return everyone().stream().map(Member::name).toList();
  }

  public @Nullable Member named(String name) {
    return everyone().stream().filter(member -> member.name().equals(name)).findAny().orElse(null);
  }

  /** Whether this replica has a place here, or can take over the place of its name. */
  public boolean welcomes(String name, long identity) {
    return indexOf(identity) != Quorums.FOLLOWER
        || (named(name) != null && !retired.contains(identity));
  }

  public String describe() {
    String voters = members.stream().map(Member::name).collect(Collectors.joining(", "));
    String joining = invited.stream().map(Member::name).collect(Collectors.joining(", "));
    return "the voters are "
        + voters
        + (witness == 0 ? "" : ", with a witness")
        + (invited.isEmpty() ? "" : "; waiting to join: " + joining)
        + "; the cluster is at version "
        + version.curia()
        + (version.machine() == 1 ? "" : ", and its state machine at " + version.machine());
  }

  /** The next epoch, in which the name stands for the given replica, or for none. */
  public Epoch next(String name, @Nullable Member replacement) {
    Stream<Member> kept = everyone().stream().filter(member -> !member.name().equals(name));
    List<Member> all = sorted(Stream.concat(kept, Stream.ofNullable(replacement)));
    return new Epoch(
        cluster,
        origin,
        number + 1,
        Ids.NONE,
        all.stream().filter(member -> member.identity() != 0).toList(),
        all.stream().filter(member -> member.identity() == 0).toList(),
        retired,
        0,
        version);
  }

  public Epoch retiring(long identity) {
    List<Long> longer =
        Stream.concat(retired.stream(), Stream.of(identity))
            .filter(id -> id != 0)
            .distinct()
            .toList();
    return new Epoch(cluster, origin, number, openedBy, members, invited, longer, witness, version);
  }

  public Epoch witnessedBy(long store) {
    return new Epoch(cluster, origin, number, openedBy, members, invited, retired, store, version);
  }

  public Epoch at(Version later) {
    return new Epoch(cluster, origin, number, openedBy, members, invited, retired, witness, later);
  }

  public Epoch after(long close) {
    return new Epoch(cluster, origin, number, close, members, invited, retired, witness, version);
  }

  /** The layout is that of the epoch's own version, which its container must give. */
  void encode(Encoder out) {
    out.int64(cluster).int64(origin).varint(number).int64(openedBy);
    Member.encode(members, out);
    Member.encode(invited, out);
    Lists.encode(retired, out, out::int64);
    out.int64(witness);
    if (version.curia() > 1) {
      MachineVersions.encode(version, out);
    }
  }

  static Epoch decode(Decoder in, int format) {
    return new Epoch(
        in.int64(),
        in.int64(),
        in.varint(),
        in.int64(),
        Member.decode(in),
        Member.decode(in),
        Lists.decode(in, in::int64),
        in.int64(),
        format > 1 ? MachineVersions.decode(format, in) : Version.FIRST);
  }

  private static List<Member> sorted(Stream<Member> members) {
    return members.sorted(Comparator.comparing(Member::name)).toList();
  }
}
