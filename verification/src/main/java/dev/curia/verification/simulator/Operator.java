package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.machine.Status;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.model.Member;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Observer;
import dev.curia.replication.server.Completion;
import dev.curia.replication.wire.PeerMessage;
import dev.curia.testkit.world.Dice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Adds, moves, removes and wipes replicas. It sees one change through before it starts the next,
 * and never destroys so many disks that the cluster is allowed to stop.
 */
final class Operator implements Watcher {
  private static final int RETRY_MICROS = 30_000;

  private final Cluster cluster;
  private final Dice dice;

  /** The latest epoch in which each machine's present disk votes, and that it holds durably. */
  private final Map<Machine, Epoch> voting = new HashMap<>();

  private final Map<Machine, Long> durable = new HashMap<>();

  // Since the cluster was last whole.
  private final Set<Machine> wiped = new HashSet<>();
  private int fewestMembers;
  private boolean changed;

  private @Nullable Change change;
  private final List<SortedMap<String, String>> lists = new ArrayList<>();

  private static final class Change {
    final Machine subject;
    final boolean removes;
    @Nullable Incarnation askedOf;

    Change(Machine subject, boolean removes) {
      this.subject = subject;
      this.removes = removes;
    }
  }

  Operator(Cluster cluster) {
    this.cluster = cluster;
    this.dice = cluster.dice;
  }

  /** Whether every listed member votes in one epoch, which has its witness if it should. */
  boolean isWhole() {
    Epoch epoch = voting.get(cluster.machine(cluster.listed.firstKey()));
    List<String> names = List.copyOf(cluster.listed.keySet());
    if (change != null
        || epoch == null
        || !epoch.members().stream().map(Member::name).toList().equals(names)
        || !hasRightWitness(epoch)) {
      return false;
    }
    for (String name : names) {
      Machine machine = cluster.machine(name);
      if (!epoch.equals(voting.get(machine))
          || (names.size() > 1 && durable.getOrDefault(machine, -1L) != epoch.number())) {
        return false;
      }
    }
    wiped.clear();
    fewestMembers = names.size();
    changed = false;
    return true;
  }

  private boolean hasRightWitness(Epoch epoch) {
    SimulatedWitness witness = cluster.witness;
    if (witness == null || epoch.members().size() != 2) {
      return epoch.witness() == 0;
    }
    return witness.isDead()
        || (epoch.witness() == witness.storeId() && !witness.hasEnded(epoch.number()));
  }

  /** Whether the removed replicas have stopped. A blank one cannot know, and is stopped by hand. */
  boolean removedHaveStopped() {
    for (Machine machine : cluster.inService()) {
      if (!cluster.listed.containsKey(machine.name)) {
        if (machine.incarnation != null && machine.incarnation.node().status().cluster() != 0) {
          return false;
        }
        cluster.retire(machine);
      }
    }
    return true;
  }

  /** How many replicas of a whole cluster may be lost for good. */
  int tolerance() {
    int size = cluster.listed.size();
    return size == 2 && cluster.witness != null && !cluster.witness.isDead() ? 1 : (size - 1) / 2;
  }

  void wipeOne() {
    Machine machine = listedMachine();
    boolean whole = isWhole();
    int lost = wiped.size() + (wiped.contains(machine) ? 0 : 1);
    if (lost <= (whole ? tolerance() : (fewestMembers - 1) / 2) && machine.inService) {
      wiped.add(machine);
      blank(machine);
    }
  }

  void blank(Machine machine) {
    cluster.wipe(machine);
    forget(machine);
  }

  private void forget(Machine machine) {
    voting.remove(machine);
    durable.remove(machine);
  }

  /** Counts the machine as lost, if the cluster is whole and can bear that. */
  boolean mayLose(Machine machine) {
    if (!isWhole() || tolerance() == 0) {
      return false;
    }
    lose(machine);
    return true;
  }

  /** Notes that the machine's files or state are about to be tampered with. */
  void lose(Machine machine) {
    wiped.add(machine);
    forget(machine);
    machine.tampered = true;
    machine.losses++;
  }

  /** Only while the pair is whole: with a replica lost as well, it is down by design. */
  void killWitness() {
    if (cluster.witness != null && isWhole()) {
      cluster.note(listedMachine(), "dead witness");
      cluster.witness.die();
    }
  }

  /**
   * Has one replica start with a list of long ago. Two such, or a list of one, could found alone.
   */
  void useStaleList() {
    Machine machine = listedMachine();
    SortedMap<String, String> list = lists.isEmpty() ? cluster.listed : dice.oneOf(lists);
    if (!list.equals(cluster.listed)
        && list.size() > 1
        && list.containsKey(machine.name)
        && cluster.machines.stream().allMatch(each -> each.staleList == null)) {
      cluster.note(machine, "stale list");
      machine.staleList = list;
    }
  }

  /** The lists of members that the cluster has had before, oldest first. */
  List<SortedMap<String, String>> earlierLists() {
    return lists;
  }

  void changeMembers() {
    if (!isWhole() && (changed || fewestMembers == 0 || 2 * wiped.size() >= fewestMembers - 1)) {
      return;
    }
    List<Machine> spare = new ArrayList<>(cluster.machines);
    spare.removeIf(machine -> machine.inService || cluster.listed.containsKey(machine.name));
    int kind = dice.below(5);
    if (kind < 2 && !spare.isEmpty()) {
      add(spare.get(0));
    } else if (kind < 4 && cluster.listed.size() > 1) {
      remove(listedMachine());
    } else {
      begin(new Change(listedMachine(), false), "move");
    }
  }

  void add(Machine newcomer) {
    blank(newcomer);
    newcomer.staleList = null;
    newcomer.release =
        Collections.max(cluster.machines.stream().map(each -> each.release).toList());
    lists.add(new TreeMap<>(cluster.listed));
    cluster.listed.put(newcomer.name, newcomer.name);
    cluster.start(newcomer);
    begin(new Change(newcomer, false), "addition");
  }

  void remove(Machine member) {
    fewestMembers--;
    lists.add(new TreeMap<>(cluster.listed));
    begin(new Change(member, true), "removal");
  }

  Machine listedMachine() {
    return cluster.machine(dice.oneOf(List.copyOf(cluster.listed.keySet())));
  }

  private void begin(Change next, String what) {
    cluster.note(next.subject, what);
    changed = true;
    change = next;
    ask(next);
  }

  private void ask(Change wanted) {
    if (!wanted.equals(change)) {
      return;
    }
    if (cluster.incarnations().isEmpty()) {
      askAgain(wanted);
      return;
    }
    Incarnation incarnation = dice.oneOf(cluster.incarnations());
    wanted.askedOf = incarnation;
    String name = wanted.subject.name;
    Completion<Status> answer =
        Completions.of(status -> done(wanted), failure -> refused(wanted, failure));
    incarnation.post(
        0,
        () -> {
          if (wanted.removes) {
            incarnation.node().removeMember(name, answer);
          } else {
            incarnation.node().addMember(name, name + ":2", answer);
          }
        });
  }

  private void askAgain(Change wanted) {
    wanted.askedOf = null;
    cluster.timeline.after(dice.between(1, RETRY_MICROS), () -> ask(wanted));
  }

  private void refused(Change wanted, RuntimeException failure) {
    String why = String.valueOf(failure.getMessage());
    if (why.contains("restart it with the current list")) {
      cluster.timeline.after(0, this::restartOutdated);
    } else if (why.contains("there is no member")) {
      // An earlier attempt worked, and its answer was lost.
      done(wanted);
    }
    askAgain(wanted);
  }

  private void restartOutdated() {
    for (Incarnation incarnation : cluster.incarnations()) {
      if (!incarnation.settings.addresses().equals(cluster.listed)) {
        incarnation.machine.staleList = null;
        cluster.crash(incarnation.machine, false);
        cluster.start(incarnation.machine);
      }
    }
  }

  private void done(Change finished) {
    if (finished.equals(change)) {
      change = null;
      if (finished.removes) {
        cluster.listed.remove(finished.subject.name);
      }
    }
  }

  @Override
  public void ended(Incarnation incarnation) {
    if (change != null && incarnation.equals(change.askedOf)) {
      askAgain(change);
    }
  }

  @Override
  public Observer observe(Incarnation incarnation) {
    Machine machine = incarnation.machine;
    return new Observer() {
      @Override
      public void appended(Epoch epoch, Entry entry) {
        if (entry instanceof Entry.Reserved) {
          voting.put(machine, epoch);
        }
      }

      @Override
      public void sent(String to, PeerMessage sent) {
        if (sent instanceof PeerMessage.Heartbeat beat && beat.epochStatus().durable()) {
          durable.put(machine, beat.epochStatus().epoch());
        }
      }

      @Override
      public void report(Event event, String text) {
        if (event == Event.REBUILDING) {
          forget(machine);
        } else if (event == Event.DISMISSED) {
          dismissed(incarnation, text);
        }
      }
    };
  }

  private void dismissed(Incarnation incarnation, String why) {
    if (change != null && change.removes && change.subject.equals(incarnation.machine)) {
      done(change);
    }
    if (cluster.listed.containsKey(incarnation.machine.name)) {
      throw new Violation(
          "Membership", incarnation.machine + " was not removed, yet stops: " + why);
    }
    incarnation.post(0, () -> cluster.retire(incarnation.machine));
  }
}
