package dev.curia.redis.client.push;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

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
 * <p>The master is the last live replica by name. Clients ask the sentinels in the order of their
 * lists, and one that used the master as its sentinel would never hear that the master is frozen.
 */
public final class Sentinel {
  public static final List<String> USUAL_NAMES = List.of("mymaster", "curia");

  /** A switch makes clients reconnect, so a short silence of the master must not cause one. */
  private static final int TICKS_BEFORE_SWITCH = 3;

  private static final int MAX_MASTER_NAMES = 64;
  private static final int MAX_HOSTS = 4096;
  private static final Key LEAVING = Key.of("leaving");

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
        .min(Comparator.comparing(member -> !member.reachable() || isLeaving(member.name())));
  }

  private boolean isLeaving(String replica) {
    return replica.equals(cluster.name)
        ? isLeaving
        : cluster.loop.peek(state -> Subscribers.hasNote(state, Key.of(replica), LEAVING));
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
   */
  public @Nullable Address master() {
    Status status = cluster.loop.status();
    boolean stands =
        master != null
            && status.serving()
            && !isLeaving(master.name())
            && live(status).stream()
                .anyMatch(member -> member.name().equals(requireNonNull(master).name()));
    return (stands ? Optional.of(requireNonNull(master)) : best(status))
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
