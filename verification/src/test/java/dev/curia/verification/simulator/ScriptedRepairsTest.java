package dev.curia.verification.simulator;

import static dev.curia.verification.simulator.ScriptedCluster.any;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.Status;
import dev.curia.replication.model.Limits;
import dev.curia.replication.wire.PeerMessage;
import dev.curia.verification.history.Outcome;
import dev.curia.verification.simulator.ListClients.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Schedules in which a disk, a witness, a link or an operator misleads a replica. */
class ScriptedRepairsTest {
  private static final int KEY_0 = 1;

  final ScriptedCluster script = new ScriptedCluster();
  final Cluster cluster = script.cluster;
  final ListClients clients = script.clients;
  final Machine a = script.a;
  final Machine b = script.b;
  final Machine c = script.c;

  @BeforeEach
  void waitForPeersAsRealReplicasDo() {
    cluster.limits = Drawn.patient(cluster.limits);
  }

  private void write(Machine machine) {
    Call write = clients.submit(machine.incarnation, 0, KEY_0);
    cluster.await("a write at " + machine, () -> write.outcome() == Outcome.OK);
  }

  private void awaitWhole() {
    cluster.await("all vote", () -> script.operator.isWhole() && cluster.isServing());
  }

  private static Status status(Machine machine) {
    return machine.incarnation.node().status();
  }

  @Test
  void anOldCopyWaitsForThePeerThatKnowsThoughALaggingOneAnswersFirst() {
    script.launch(3);
    Map<String, byte[]> copy = a.volume.files();
    cluster.crash(c, false);
    write(b);
    cluster.crash(a, false);
    script.operator.lose(a);
    a.volume.replaceFiles(copy);
    script.delay("b", "ac", sent -> true, 300);
    cluster.start(a);
    cluster.start(c);
    Call read = clients.read(c.incarnation, 0);
    script.pass(1_000);
    script.finish();
    assertThat(read.lists()).containsExactly(List.of(1L));
    assertThat(status(a).epoch()).isPositive();
  }

  @Test
  void aCopyFromWhenItRanAloneDoesNotRunAloneAgain() {
    script.addWitness();
    script.launch(2);
    cluster.crash(b, false);
    write(a);
    script.pass(100);
    Map<String, byte[]> copy = a.volume.files();
    cluster.start(b);
    awaitWhole();
    cluster.crash(a, false);
    write(b);
    script.operator.lose(a);
    a.volume.replaceFiles(copy);
    cluster.start(a);
    Call read = clients.read(a.incarnation, 0);
    script.pass(1_000);
    script.finish();
    assertThat(read.lists()).isIn(List.of(), List.of(List.of(1L, 2L)));
  }

  @Test
  void aWriteWhoseSyncFailedIsWrittenAgainBeforeMoreIsBuiltOnIt() {
    script.launch(1);
    for (int round = 0; round < 30; round++) {
      write(a);
      // A group is written, at times with zeros after it, and then synced.
      a.volume.failAfter(1 + round % 2, "log-0");
      clients.submit(a.incarnation, 0, KEY_0);
      cluster.await("the disk fails", () -> a.incarnation == null);
      cluster.start(a);
      write(a);
      cluster.crash(a, true);
      cluster.start(a);
    }
    script.finish();
  }

  @Test
  void aWipedFounderWithAWitnessWaitsForItsClusterHoweverLongThatIsAway() {
    script.addWitness();
    SortedMap<String, String> alone = growFromOneToTwo();
    cluster.crash(b, false);
    script.operator.blank(a);
    a.staleList = alone;
    cluster.start(a);
    script.pass(5_000);
    assertThat(status(a).trouble()).contains("the witness knows a cluster");
    cluster.start(b);
    awaitWhole();
    script.finish();
  }

  @Test
  void aWipedFounderWithItsFirstListListensForItsCluster() {
    SortedMap<String, String> alone = growFromOneToTwo();
    script.operator.add(c);
    awaitWhole();
    script.operator.blank(a);
    a.staleList = alone;
    script.delay("bc", "a", sent -> true, 300);
    cluster.start(a);
    script.pass(2_000);
    script.heal();
    awaitWhole();
    write(a);
    script.finish();
  }

  @Test
  void aSecondClusterThatNothingCouldPreventStopsServingWhenTheFirstFindsIt() {
    SortedMap<String, String> alone = growFromOneToTwo();
    cluster.watchers.clear();
    cluster.expectsStrangers = true;
    cluster.crash(b, false);
    cluster.wipe(a);
    a.staleList = alone;
    cluster.start(a);
    cluster.await("a serves", () -> a.incarnation.node().serving());
    cluster.start(b);
    cluster.await("a stops serving", () -> !a.incarnation.node().serving());
    assertThat(status(a).trouble()).contains("founded a second cluster");
  }

  private SortedMap<String, String> growFromOneToTwo() {
    script.launch(1);
    write(a);
    SortedMap<String, String> alone = new TreeMap<>(cluster.listed);
    script.operator.add(b);
    awaitWhole();
    return alone;
  }

  @Test
  void aPairServesThroughRestartsAndChangesWithItsWitnessDeadAndTakesANewOne() {
    SimulatedWitness witness = script.addWitness();
    script.launch(2);
    witness.die();
    cluster.await("the loss is seen", () -> !status(a).witnessTrouble().isEmpty());
    assertThat(status(a).quorum()).isEqualTo(2);
    script.restart(b);
    write(b);
    witness.replace();
    awaitWhole();
    cluster.await("the new one is seen", () -> status(b).witnessTrouble().isEmpty());
    cluster.retire(a);
    write(b);
    script.finish();
  }

  @Test
  void aTakeoverThatWonUnheardDoesNotStopThePairWhenTheWitnessThenDies() {
    SimulatedWitness witness = script.addWitness();
    script.launch(2);
    long epoch = status(a).epoch();
    b.incarnation.pause(700_000);
    script.stopJustAfter(() -> witness.hasEnded(epoch));
    cluster.crash(a, false);
    cluster.await("b gives way", () -> script.trace.text().contains("went on alone"));
    witness.die();
    cluster.start(a);
    write(a);
    script.finish();
  }

  @Test
  void aReplicaThatIsBoundToAChangeDoesNotActOnItsOldTakeover() {
    SimulatedWitness witness = script.addWitness();
    script.launch(2);
    long epoch = status(a).epoch();
    script.lose("b", "a", sent -> true);
    script.stopJustAfter(() -> witness.hasEnded(epoch));
    cluster.crash(a, false);
    witness.behave(100, 1_000);
    script.heal();
    cluster.start(a);
    cluster.await("both serve", cluster::isServing);
    // b hears that a is bound, and goes on. a does not hear of that, and asks the witness.
    script.lose(
        "b",
        "a",
        sent ->
            sent instanceof PeerMessage.Heartbeat beat
                && (beat.epochStatus().closing() != Ids.NONE
                    || beat.epochStatus().epoch() > epoch));
    a.incarnation.post(
        0, () -> a.incarnation.node().addMember("a", "a:2", Completions.of(ok -> {}, no -> {})));
    cluster.await("b goes on", () -> status(b).epoch() > epoch);
    witness.behave(0, 1_000);
    cluster.await("a goes on", () -> status(a).epoch() > epoch);
    script.finish();
  }

  @Test
  void aRebuiltReplicaGetsItsVoteUnderLoadOnLongLinks() {
    script.oneWayMicros = 30_000;
    Limits real = Limits.DEFAULT;
    cluster.limits =
        new Limits(
            real.batchBytes(),
            64,
            1 << 24,
            1 << 24,
            1 << 24,
            1024,
            1 << 20,
            1 << 30,
            4096,
            real.voteDelayMicros(),
            64,
            0,
            0,
            real.auditMicros());
    cluster.watchers.removeIf(watcher -> !watcher.equals(script.operator));
    script.launch(3);
    script.operator.blank(c);
    int millis = 0;
    for (; millis < 4_000 && (c.incarnation == null || !c.incarnation.node().serving()); millis++) {
      if (millis == 300) {
        cluster.start(c);
      }
      clients.submit(a.incarnation, 0, 0);
      clients.submit(b.incarnation, 0, 0);
      script.pass(1);
    }
    assertThat(millis).isLessThan(4_000);
  }

  @Test
  void aLargeWriteOnSlowLinksIsSentOnceAndNobodyIsSuspected() {
    cluster.limits = Drawn.patient(Limits.DEFAULT);
    script.launch(3);
    cluster.links.bytesPerMilli = 200;
    Call large = clients.submit(a.incarnation, 0, KEY_0, 1_000_000);
    List<Call> others = new ArrayList<>();
    while (large.outcome() == null) {
      script.pass(250);
      cluster.incarnations().forEach(incarnation -> others.add(clients.submit(incarnation, 0, 2)));
      assertThat(cluster.incarnations())
          .flatMap(incarnation -> incarnation.node().status().members())
          .allMatch(member -> ((Status.Member) member).reachable());
    }
    script.finish();
    assertThat(large.outcome()).isEqualTo(Outcome.OK);
    assertThat(others).hasSizeGreaterThan(50).allMatch(write -> write.outcome() == Outcome.OK);
    assertThat(script.trace.text()).doesNotContain("PREPARE", "FETCH");
  }

  @Test
  void aRecoveryThatFailedForAMinuteSucceedsSoonAfterItCan() {
    script.launch(3);
    script.lose("abc", "abc", any(Message.Vote.class).or(any(Message.Promise.class)));
    clients.submit(a.incarnation, 0, KEY_0);
    script.pass(60_000);
    script.heal();
    Call write = clients.submit(b.incarnation, 0, KEY_0);
    script.pass(300);
    assertThat(write.outcome()).isEqualTo(Outcome.OK);
    script.finish();
  }

  @Test
  void aLateAnswerToAnEarlierProcessDoesNotPassForAnAnswerToThisOne() {
    script.launch(3);
    script.delay("ac", "b", any(Message.ReadOk.class), 300);
    clients.read(b.incarnation, 0);
    script.pass(1);
    script.restart(b);
    cluster.await("b serves", cluster::isServing);
    script.heal();
    script.lose("ac", "b", sent -> sent instanceof PeerMessage.Ordering);
    write(a);
    Call read = clients.read(b.incarnation, 0);
    script.pass(400);
    script.finish();
    assertThat(read.lists()).containsExactly(List.of(2L));
  }

  @Test
  void aFollowerJoinsThoughItKnowsOfAnIdThatNoVoterEverHeardOf() {
    script.launch(3);
    script.operator.add(cluster.machine("d"));
    script.lose("d", "abc", PeerMessage.Join.class::isInstance);
    cluster.await("d follows", () -> status(cluster.machine("d")).epoch() > 0);
    script.lose("c", "ab", sent -> sent instanceof PeerMessage.Ordering);
    clients.submit(c.incarnation, 0, KEY_0);
    script.pass(30);
    cluster.retire(c);
    script.pass(200);
    script.heal();
    cluster.await("d votes", () -> cluster.machine("d").incarnation.node().serving());
  }

  /**
   * Its monotonic clock stands still as well, so all that it knew of the others' clocks is wrong.
   */
  @Test
  void aMachineThatWasSuspendedWhileAPeerIsDownCountsLeasesFromTheRightClock() {
    script.launch(3);
    cluster.crash(c, false);
    script.pass(100);
    a.incarnation.suspend(60_000_000);
    script.pass(61_000);
    assertThat(a.incarnation.node().serving()).isTrue();
    assertThat(a.incarnation.node().<Long>peek(StateView::latestMicros))
        .isGreaterThan(b.incarnation.wallMicros() - 1_000_000);
  }

  @Test
  void aReplicaIsBoundToAChangeOnlyOnceACrashCouldNotMakeItForget() {
    SimulatedWitness witness = script.addWitness();
    script.launch(2);
    long epoch = status(a).epoch();
    witness.die();
    b.incarnation.post(
        0, () -> b.incarnation.node().addMember("a", "a:2", Completions.of(ok -> {}, no -> {})));
    script.stopJustAfter(() -> script.trace.text().contains(") VOTE "));
    script.slowDisk = a;
    script.pass(500);
    assertThat(status(b).epoch()).isEqualTo(epoch);
    script.slowDisk = null;
    cluster.await("b goes on", () -> status(b).epoch() > epoch);
    script.finish();
  }

  @Test
  void aStalledDiskAnswersARepeatedQuestionOnce() {
    script.launch(3);
    script.lose("bc", "a", any(Message.Vote.class));
    clients.submit(a.incarnation, 0, KEY_0);
    script.pass(1);
    script.slowDisk = c;
    cluster.crash(a, false);
    script.pass(900);
    script.slowDisk = null;
    script.finish();
    List<String> steps = script.trace.text().lines().toList();
    assertThat(steps)
        .filteredOn(step -> step.contains("c <- b  PREPARE 0.0"))
        .hasSizeGreaterThan(10);
    assertThat(steps).filteredOn(step -> step.contains("b <- c  PROMISE 0.0")).hasSize(1);
  }

  @Test
  void aPeerThatDiesWithItsLastHeartbeatsLateIsSoonSuspected() {
    script.launch(3);
    script.delay("c", "a", sent -> true, 5_000);
    script.pass(2_000);
    c.incarnation.pause(60_000_000);
    script.pass(4_900);
    assertThat(status(a).members().get(2).reachable()).isTrue();
    script.pass(2_300);
    assertThat(status(a).members().get(2).reachable()).isFalse();
  }
}
