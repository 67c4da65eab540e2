package dev.curia.redis.client.push;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.client.shared.ClusterView;
import dev.curia.redis.command.Subscribers;
import dev.curia.redis.events.TopicKind;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Status;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every replica acts as a sentinel, and names one as the master. That only steers clients: any
 * replica would serve them correctly.
 *
 * <p>A master stays one while it lives, since some clients drop their requests in flight at a
 * switch. The next is the last live replica by name: clients ask the sentinels in the order of
 * their lists, and one that used the master as its sentinel would never hear that the master is
 * frozen.
 */
public final class Sentinel {
  public static final List<String> USUAL_NAMES = List.of("mymaster", "curia");

  /** A switch makes clients reconnect, so a short silence of the master must not cause one. */
  private static final int TICKS_BEFORE_SWITCH = 3;

  private static final int MAX_MASTER_NAMES = 64;
  private static final int MAX_HOSTS = 4096;
  private static final Key LEAVING = Key.of("leaving");
  private static final Key MASTER = Key.of("master");

  /** Where clients reach a replica. */
  public record Address(String host, String port) {
    public static Address of(Status.Member member) {
      String text = member.announcement();
      int colon = text.lastIndexOf(':');
      return new Address(
          text.substring(0, colon).replaceAll("[\\[\\]]", ""), text.substring(colon + 1));
    }

    @Override
    public String toString() {
      return host + " " + port;
    }
  }

  private final ClusterView cluster;
  private final Subscriptions subscriptions;

  /** Any name means this cluster. Those that clients use are kept, to announce a switch under. */
  private final Set<String> masterNames;

  private final SequencedSet<Key> hostNotes = new LinkedHashSet<>();
  private Status.@Nullable Member master;
  private int ticksOutdated;
  private boolean isLeaving;
  private boolean claimsMaster;

  public Sentinel(ClusterView cluster, Subscriptions subscriptions, List<String> names) {
    this.cluster = cluster;
    this.subscriptions = subscriptions;
    masterNames = new LinkedHashSet<>(names);
  }

  /** The replicas that clients can be sent to. */
  public static List<Status.Member> live(Status status) {
    return announced(status).filter(Status.Member::reachable).toList();
  }

  private static Stream<Status.Member> announced(Status status) {
    return status.members().stream()
        .filter(member -> member.voting() && member.announcement().contains(":"));
  }

  /** Without a quorum this replica cannot tell who is live, but any other is a better choice. */
  private Optional<Status.Member> best(Status status) {
    List<Status.Member> candidates =
        status.serving()
            ? live(status)
            : announced(status).filter(member -> !member.name().equals(status.name())).toList();
    return candidates.reversed().stream()
        .min(
            Comparator.comparingInt(member ->
                !member.reachable() || isLeaving(member.name())
                    ? 2
                    : hasNote(member.name(), MASTER) ? 0 : 1));
  }

  private boolean isLeaving(String replica) {
    return replica.equals(cluster.name) ? isLeaving : hasNote(replica, LEAVING);
  }

  private boolean hasNote(String replica, Key note) {
    return cluster.loop.peek(state -> Subscribers.hasNote(state, Key.of(replica), note));
  }

  public void observe(Status status) {
    Status.Member best = best(status).orElse(null);
    if (best == null) {
      return;
    } else if (master == null || master.announcement().equals(best.announcement())) {
      ticksOutdated = 0;
    } else if (++ticksOutdated >= TICKS_BEFORE_SWITCH || isLeaving(master.name())) {
      announceSwitch(Address.of(master), Address.of(best));
      ticksOutdated = 0;
    } else {
      return;
    }
    master = best;
    // Where nobody uses Sentinel, no replica has a note, and none is needed.
    boolean claims = best.name().equals(cluster.name) && cluster.loop.peek(Subscribers::hasNotes);
    if (claims != claimsMaster) {
      claimsMaster = claims;
      subscriptions.note(MASTER, claims);
    }
  }

  /** Some clients look for a new master only after they have heard that the old one is down. */
  private void announceSwitch(Address from, Address to) {
    for (String name : masterNames) {
      publish("+sdown", "master " + name + " " + from);
      publish("+switch-master", name + " " + from + " " + to);
    }
  }

  private void publish(String channel, String message) {
    subscriptions.publish(
        TopicKind.CHANNEL, channel.getBytes(ISO_8859_1), message.getBytes(ISO_8859_1));
  }

  /**
   * The master's address, unless no replica is known to have one. One that is plainly gone is not
   * named.
   *
   * @param told what the same connection was told last, if anything. A client that polls keeps that
   *     while the replica leaves, so that it switches only once it has no request in flight there
   */
  public @Nullable Address master(@Nullable Address told) {
    Status status = cluster.loop.status();
    List<Status.Member> live = status.serving() ? live(status) : List.of();
    return live.stream()
        .filter(member -> Address.of(member).equals(told) && isLeaving(member.name()))
        .findAny()
        .or(() ->
            live.stream()
                .filter(member ->
                    master != null
                        && member.name().equals(master.name())
                        && !isLeaving(member.name()))
                .findAny())
        .or(() -> best(status))
        .map(Address::of)
        .orElse(null);
  }

  /** Has every replica name another master. */
  public void leave() {
    isLeaving = true;
    subscriptions.note(LEAVING, true);
  }

  /** Notes a name that a client has for the master. */
  public void noteName(String name) {
    if (masterNames.size() < MAX_MASTER_NAMES && !name.contains(" ")) {
      masterNames.add(name);
    }
  }

  public Set<String> masterNames() {
    return masterNames;
  }

  /** A client at this address has asked for the master. */
  public void noteClient(String address) {
    Key note = hostNote(address);
    if (hostNotes.add(note)) {
      subscriptions.note(note, true);
    }
    if (hostNotes.size() > MAX_HOSTS) {
      subscriptions.note(hostNotes.removeFirst(), false);
    }
  }

  /**
   * Whether a client at this address would probably ask for the master again, were its connection
   * closed. Nothing on the connection itself tells that.
   */
  public boolean steers(String address) {
    Key note = hostNote(address);
    return hostNotes.contains(note)
        || cluster.loop.peek(state ->
            Subscribers.replicas(state).stream()
                .anyMatch(replica -> Subscribers.hasNote(state, replica, note)));
  }

  private static Key hostNote(String address) {
    return Key.of("sentinel " + address.substring(0, address.lastIndexOf(':')));
  }
}
