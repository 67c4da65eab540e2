package dev.curia.verification.simulator;

import static dev.curia.verification.simulator.ScriptedCluster.any;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.wire.PeerMessage;
import dev.curia.verification.history.Outcome;
import dev.curia.verification.simulator.ListClients.Call;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Schedules of whole nodes: those in which the simulator found a bug, and some it seldom draws. */
class ScriptedFaultsTest {
  private static final int KEY_0 = 1;
  private static final int KEY_1 = 2;

  final ScriptedCluster script = new ScriptedCluster();
  final Cluster cluster = script.cluster;
  final ListClients clients = script.clients;
  final Machine a = script.a;
  final Machine b = script.b;
  final Machine c = script.c;

  @Test
  void aTakeoverThatWonUnheardDoesNotLeaveThePeerHelpless() {
    SimulatedWitness witness = script.addWitness();
    script.launch(2);
    long epoch = a.incarnation.node().status().epoch();
    script.lose("b", "a", sent -> true);
    script.stopJustAfter(() -> witness.hasEnded(epoch));
    script.heal();
    script.restart(a);
    script.pass(1_000);

    cluster.retire(a);
    Call write = clients.submit(b.incarnation, 0, KEY_0);
    script.finish();
    assertThat(write.outcome()).isEqualTo(Outcome.OK);
  }

  @Test
  void aSurvivorFinishesAChangeWhoseDecisionItNeverHeard() {
    SimulatedWitness witness = script.addWitness();
    script.launch(2);
    long epoch = a.incarnation.node().status().epoch();
    script.lose("a", "b", any(Message.Stable.class).or(PeerMessage.Heartbeat.class::isInstance));
    Call write = clients.submit(a.incarnation, 0, KEY_0);
    script.pass(2);
    moveA();
    script.pass(10);
    assertThat(write.outcome()).isEqualTo(Outcome.OK);
    assertThat(witness.hasEnded(epoch)).isTrue();

    cluster.retire(a);
    Call read = clients.read(b.incarnation, 0);
    script.finish();
    assertThat(read.lists()).containsExactly(List.of(1L));
  }

  @Test
  void aChangeKeepsTheWitnessThatOneReplicaHasYetToReach() {
    SimulatedWitness witness = script.addWitness();
    script.launch(2);
    long epoch = a.incarnation.node().status().epoch();
    witness.behave(100, 1_000);
    script.restart(b);
    script.pass(100);
    witness.behave(0, 1_000);
    moveA();
    script.pass(20);

    assertThat(a.incarnation.node().status().epoch()).isEqualTo(epoch + 1);
    assertThat(a.incarnation.node().status().witnessed()).isTrue();
  }

  private void moveA() {
    a.incarnation.post(
        0, () -> a.incarnation.node().addMember("a", "a:2", Completions.of(ok -> {}, no -> {})));
  }

  @Test
  void aReplicaRemovedWhileItWaitedToRejoinIsToldToStop() {
    script.addWitness();
    script.launch(2);
    cluster.crash(b, false);
    script.pass(1_000);
    script.restart(a);
    script.operator.remove(b);
    cluster.await("b is removed", () -> !cluster.listed.containsKey("b"));

    cluster.start(b);
    script.pass(1_000);
    assertThat(b.inService).isFalse();
  }

  @Test
  void aBatchProposedAgainDoesNotHoldUpTheArrivalOfTheWitness() {
    SimulatedWitness witness = script.addWitness();
    witness.behave(100, 1_000);
    script.launch(2);
    script.lose("a", "b", any(Message.Propose.class));
    script.lose("ab", "ab", any(Message.Prepare.class));
    List<Call> writes =
        List.of(clients.submit(a.incarnation, 0, KEY_0), clients.submit(a.incarnation, 0, KEY_1));
    witness.behave(0, 1_000);
    script.pass(400);

    script.finish();
    assertThat(writes).allMatch(write -> write.outcome() == Outcome.OK);
    assertThat(a.incarnation.node().status().witnessed()).isTrue();
  }

  @Test
  void aRestartedReplicaDoesNotTakeTheTimeFromASlowClockThatAnswersFirst() {
    cluster.limits = Drawn.patient(cluster.limits);
    a.clockErrorMicros = -Saboteur.HOUR_MICROS;
    script.launch(3);
    script.delay("c", "b", sent -> true, 200);
    script.restart(b);

    cluster.await("b serves", cluster::isServing);
    requireRightTime(b);
  }

  @Test
  void theClockOfAWipedReplicaOutvotesASlowOne() {
    a.clockErrorMicros = -Saboteur.HOUR_MICROS;
    script.launch(3);
    cluster.wipe(c);
    script.lose("c", "ab", sent -> sent instanceof PeerMessage.Join);
    cluster.start(c);
    script.restart(b);

    cluster.await("b serves", () -> b.incarnation.node().serving());
    requireRightTime(b);
  }

  private static void requireRightTime(Machine machine) {
    long now = machine.incarnation.node().peek(StateView::nowMicros);
    assertThat(now).isCloseTo(machine.incarnation.wallMicros(), within(1_000_000L));
  }

  /** By quorum reads, each reader would see the write of its own replica and not the other. */
  @Test
  void readsOfSeveralKeysAreOrdered() {
    script.launch(3);
    script.lose("ac", "ac", sent -> sent instanceof PeerMessage.Ordering);
    script.lose("abc", "abc", any(Message.Stable.class));
    script.delay("b", "ac", any(Message.ReadOk.class), 10);
    Call first = clients.readSeveral(a.incarnation, KEY_0 | KEY_1);
    Call second = clients.readSeveral(c.incarnation, KEY_0 | KEY_1);
    script.pass(1);
    clients.submit(a.incarnation, 0, KEY_0);
    clients.submit(c.incarnation, 0, KEY_1);
    script.pass(20);

    script.finish();
    assertThat(List.of(first, second)).allMatch(read -> read.outcome() == Outcome.OK);
  }

  /** The last write goes below the first, and so below the second, which is decided by then. */
  @Test
  void aWriteIsAnsweredOnlyOnceItHasRun() {
    b.clockErrorMicros = -500_000;
    script.launch(3);
    script.lose("a", "c", any(Message.Vote.class).negate());
    script.delay("a", "b", proposalOf(Ids.of(0, 0)), 2);
    clients.submit(a.incarnation, 0, KEY_0 | KEY_1);
    Call second = clients.submit(a.incarnation, 0, KEY_0);
    cluster.timeline.runFor(1_500);
    c.clockErrorMicros = -500_000;
    Call last = clients.submit(c.incarnation, 0, KEY_1);
    script.pass(5);

    script.finish();
    assertThat(List.of(second, last)).allMatch(write -> write.outcome() == Outcome.OK);
  }

  private static Predicate<PeerMessage> proposalOf(long id) {
    return sent ->
        sent instanceof PeerMessage.Ordering ordering
            && ordering.message() instanceof Message.Propose propose
            && propose.id() == id;
  }

  @Test
  void aReplicaThatSleptThroughATakeoverReadsNothingStale() {
    script.addWitness();
    script.launch(2);
    b.incarnation.pause(1_000_000);
    script.lose("a", "b", any(Message.ReadOk.class).negate());
    script.pass(900);
    Call write = clients.submit(a.incarnation, 0, KEY_0);
    script.pass(99);
    assertThat(write.outcome()).isEqualTo(Outcome.OK);

    Call read = clients.read(b.incarnation, 0);
    script.pass(100);
    script.finish();
    assertThat(read.lists()).containsExactly(List.of(1L));
  }
}
