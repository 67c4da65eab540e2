package dev.curia.verification.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.caesar.Caesar;
import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.Conditions;
import dev.curia.replication.caesar.Effects;
import dev.curia.replication.caesar.Quorums;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.model.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The ordering protocol alone, where a script delivers each message by hand. All commands conflict,
 * and the {@link Invariants} are checked at every step.
 */
final class Stage {
  private static final int RESERVATION = 4;
  private static final Footprint ONE_KEY = Footprint.of(new int[0], new int[] {1});

  private final Invariants invariants = new Invariants(false);
  private final List<Actor> actors = new ArrayList<>();
  private final List<Letter> inFlight = new ArrayList<>();
  private final int size;
  private final long linkMicros;
  private long nowMicros;

  private record Letter(Actor from, Actor to, Message message) {}

  /** With links of 10 ms or more, voters wait for a permit before they reject. */
  Stage(int size, long linkMicros) {
    this.size = size;
    this.linkMicros = linkMicros;
    for (int index = 0; index < size; index++) {
      actors.add(new Actor(index));
    }
    actors.forEach(Actor::restart);
  }

  Actor replica(int index) {
    return actors.get(index);
  }

  /** Delivers everything and lets time pass. Returns the order in which all live replicas ran. */
  List<Long> finish() {
    List<Actor> live = actors.stream().filter(actor -> !actor.dead).toList();
    for (int tick = 0; tick < 200; tick++) {
      while (!inFlight.isEmpty()) {
        Letter letter = inFlight.remove(0);
        letter.to.receive(letter);
      }
      nowMicros += 10_000;
      for (Actor actor : live) {
        actor.diskHangs = false;
        actor.caesar.tick();
        actor.endTurn();
        live.stream()
            .filter(peer -> !peer.equals(actor))
            .forEach(peer -> actor.send(peer.index, actor.caesar.progress()));
      }
    }
    for (Actor actor : live) {
      assertThat(actor.caesar.backlog()).as("commands left over").isZero();
      assertThat(actor.ran).isEqualTo(live.get(0).ran);
    }
    return live.get(0).ran;
  }

  /** One replica. Its log is synced after each step, unless its disk hangs. */
  final class Actor implements Effects, Conditions {
    private final int index;
    private final List<Entry> log = new ArrayList<>();
    private final List<Runnable> afterSync = new ArrayList<>();
    private final List<Long> ran = new ArrayList<>();
    private Caesar caesar;
    private Invariants.View view;
    private Horizon horizon = Horizon.start(0);
    private Command lastRun;
    private int synced;
    private long clock = Long.MAX_VALUE / 2;
    private boolean diskHangs;
    private boolean dead;

    private Actor(int index) {
      this.index = index;
    }

    /** Proposes a command when its clock shows this time. */
    long propose(long time) {
      long usual = clock;
      clock = linkMicros == 0 ? time : time - linkMicros / 2 - 1_000;
      long id = caesar.propose(ONE_KEY, new Batch(new byte[0], 0, 0));
      clock = usual;
      endTurn();
      return id;
    }

    void recover(long id) {
      caesar.recover(id);
      endTurn();
    }

    /** Delivers its latest message of this kind about the id. A copy stays in flight. */
    void tell(Class<? extends Message> kind, long id, Actor... receivers) {
      for (Actor receiver : receivers) {
        List<Letter> letters = letters(receiver, id);
        letters.removeIf(letter -> !kind.isInstance(letter.message));
        assertThat(letters).as("%s from %d", kind.getSimpleName(), index).isNotEmpty();
        receiver.receive(letters.get(letters.size() - 1));
      }
    }

    /** Likewise, and takes each receiver's answer if it gives one. */
    void ask(Class<? extends Message> kind, long id, Actor... receivers) {
      for (Actor receiver : receivers) {
        int earlier = receiver.letters(this, id).size();
        tell(kind, id, receiver);
        receiver.letters(this, id).stream().skip(earlier).forEach(this::receive);
      }
    }

    /** Likewise, unless it has sent no such message. */
    void askIfSent(Class<? extends Message> kind, long id, Actor... receivers) {
      if (letters(receivers[0], id).stream().anyMatch(letter -> kind.isInstance(letter.message))) {
        ask(kind, id, receivers);
      }
    }

    /** The times of all the votes that it has logged on the id. */
    List<Long> votes(long id) {
      List<Long> times = new ArrayList<>();
      for (Entry entry : log) {
        if (entry instanceof Entry.Voted vote && vote.id() == id) {
          times.add(vote.time());
        }
      }
      return times;
    }

    Decision decision(long id) {
      for (Entry entry : log) {
        if (entry instanceof Entry.Learned learned && learned.id() == id) {
          return learned.decision();
        }
      }
      throw new AssertionError("replica " + index + " has no decision");
    }

    void hangDisk() {
      diskHangs = true;
    }

    void die() {
      dead = true;
    }

    /** Takes a checkpoint at the command that has just run, and starts again from that. */
    void restartFromCheckpoint() {
      horizon = caesar.horizonAt(lastRun);
      restart();
      caesar.tick();
      endTurn();
      for (long seq = 0; seq < RESERVATION; seq++) {
        for (Class<? extends Message> round :
            List.of(Message.Prepare.class, Message.Accept.class)) {
          ask(round, Ids.of(index, seq), actors.get((index + 1) % size));
        }
      }
    }

    /** Starts again from what was synced. */
    void restart() {
      log.subList(synced, log.size()).clear();
      afterSync.clear();
      ran.clear();
      diskHangs = false;
      view = invariants.new View(index);
      caesar =
          new Caesar(
              new Quorums(size, index), horizon, RESERVATION, this, this, new SplittableRandom(1));
      for (Entry entry : log) {
        view.replayed(entry);
        caesar.replay(entry, 0);
      }
      caesar.start();
      if (log.size() == 1) {
        caesar.tick();
      }
      endTurn();
    }

    private List<Letter> letters(Actor to, long id) {
      List<Letter> letters = new ArrayList<>(inFlight);
      letters.removeIf(letter ->
          !letter.from.equals(this)
              || !letter.to.equals(to)
              || Round.of(letter.message).id() != id);
      return letters;
    }

    private void receive(Letter letter) {
      if (!dead) {
        caesar.receive(letter.from.index, letter.message);
        endTurn();
      }
    }

    private void endTurn() {
      caesar.endTurn();
      if (caesar.nextWakeMicros() != Long.MAX_VALUE) {
        // A held decision gives the last vote a moment before it asks for a sync.
        nowMicros = Math.max(nowMicros, caesar.nextWakeMicros());
        caesar.endTurn();
      }
      while (!diskHangs && (synced < log.size() || !afterSync.isEmpty())) {
        synced = log.size();
        List<Runnable> steps = List.copyOf(afterSync);
        afterSync.clear();
        steps.forEach(Runnable::run);
        caesar.endTurn();
      }
      for (Command next = caesar.nextToRun(any -> true);
          next != null;
          next = caesar.nextToRun(any -> true)) {
        view.running(next.id(), next.time());
        ran.add(next.id());
        lastRun = next;
      }
    }

    @Override
    public long append(Entry entry) {
      view.appended(entry);
      log.add(entry);
      return log.size();
    }

    @Override
    public void send(int to, Message message) {
      view.sent(message);
      inFlight.add(new Letter(this, actors.get(to), message));
    }

    @Override
    public void sendAfterSync(int to, Message message) {
      afterSync(to == index ? () -> caesar.receive(to, message) : () -> send(to, message));
    }

    @Override
    public void afterSync(Runnable step) {
      afterSync.add(step);
    }

    @Override
    public void decided(long id, Decision decision, Branch path) {}

    @Override
    public void behind(int replica) {
      throw new AssertionError("nothing is forgotten on a stage");
    }

    @Override
    public void reached(Branch branch) {}

    @Override
    public long nowMicros() {
      return nowMicros;
    }

    @Override
    public long clusterMicros() {
      return clock;
    }

    @Override
    public boolean suspected(int replica) {
      return actors.get(replica).dead;
    }

    @Override
    public long distanceMicros(int replica) {
      return linkMicros;
    }

    @Override
    public long roundTripMicros(int replica) {
      return linkMicros;
    }

    @Override
    public long syncMicros() {
      return 0;
    }

    @Override
    public long voteDelayMicros() {
      return Long.MAX_VALUE;
    }
  }
}
