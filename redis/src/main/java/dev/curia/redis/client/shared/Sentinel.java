package dev.curia.redis.client.shared;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.replication.machine.Status;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Every replica acts as a sentinel, and names as the master the first live replica by name. That
 * only steers clients: any replica would serve them correctly.
 */
public final class Sentinel {

  /** A switch makes clients reconnect, so a short silence of the master must not cause one. */
  private static final int TICKS_BEFORE_SWITCH = 3;

  private static final int MAX_MASTER_NAMES = 64;

  public record Address(String host, String port) {
    public static Address of(Status.Member member) {
      String text = member.announcement();
      int colon = text.lastIndexOf(':');
      return new Address(
          text.substring(0, colon).replaceAll("[\\[\\]]", ""), text.substring(colon + 1));
    }
  }

  private final Subscriptions subscriptions;

  /** Any name means this cluster. Those that clients use are kept, to announce a switch under. */
  private final Set<String> masterNames = new LinkedHashSet<>(List.of("mymaster", "curia"));

  private Status.@Nullable Member master;
  private int ticksOutdated;

  Sentinel(Subscriptions subscriptions) {
    this.subscriptions = subscriptions;
  }

  public static List<Status.Member> live(Status status) {
    return status.members().stream()
        .filter(member -> member.voting() && member.reachable())
        .filter(member -> member.announcement().contains(":"))
        .toList();
  }

  public void observe(Status status) {
    List<Status.Member> live = live(status);
    if (!status.serving() || live.isEmpty()) {
      return;
    }
    Status.Member first = live.get(0);
    if (master == null || master.announcement().equals(first.announcement())) {
      master = first;
      ticksOutdated = 0;
    } else if (++ticksOutdated >= TICKS_BEFORE_SWITCH) {
      announceSwitch(Address.of(master), Address.of(first));
      master = first;
      ticksOutdated = 0;
    }
  }

  private void announceSwitch(Address from, Address to) {
    for (String name : masterNames) {
      String message = String.join(" ", name, from.host, from.port, to.host, to.port);
      subscriptions.publish(
          false, "+switch-master".getBytes(ISO_8859_1), message.getBytes(ISO_8859_1));
    }
  }

  /** The master's address, unless no replica has announced one. */
  public @Nullable Address master(Supplier<Status> status) {
    if (master == null) {
      observe(status.get());
    }
    return master == null ? null : Address.of(master);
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
}
