package dev.curia.verification.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.caesar.model.Message.Accept;
import dev.curia.replication.caesar.model.Message.Accepted;
import dev.curia.replication.caesar.model.Message.Prepare;
import dev.curia.replication.caesar.model.Message.Propose;
import dev.curia.replication.caesar.model.Message.Stable;
import dev.curia.replication.caesar.model.Message.Vote;
import dev.curia.verification.simulator.Stage.Actor;
import org.junit.jupiter.api.Test;

/** For each rule that random runs seldom need, a schedule that breaks an invariant without it. */
class OrderingRulesTest {
  final Stage stage = new Stage(3, 0);
  final Actor p1 = stage.replica(0);
  final Actor p2 = stage.replica(1);
  final Actor p3 = stage.replica(2);

  @Test
  void aRejectedCommandStaysInDeps() {
    long c = p2.propose(10);
    long x = p3.propose(20);
    long y = p1.propose(30);
    p1.tell(Propose.class, y, p3);
    p2.tell(Propose.class, c, p1);
    p2.ask(Propose.class, c, p3);
    assertThat(p3.votes(c)).containsExactly(31L);
    p3.ask(Propose.class, x, p2);

    recover(c, p1, p3);
    assertThat(p1.decision(c).time()).isEqualTo(10);
    assertThat(stage.finish()).startsWith(c, x);
  }

  @Test
  void anAcceptedNoopStaysInDeps() {
    long c = p1.propose(10);
    p1.tell(Propose.class, c, p2);
    p1.recover(c);
    p1.ask(Prepare.class, c, p3);
    long x = p3.propose(20);
    p3.ask(Propose.class, x, p1);

    recover(c, p2, p3);
    assertThat(stage.finish()).containsExactly(c, x);
  }

  @Test
  void aLostProposalStaysInDeps() {
    p1.hangDisk();
    long c = p1.propose(10);
    p1.tell(Propose.class, c, p2);
    p1.restart();
    long x = p3.propose(20);
    p3.tell(Propose.class, x, p2);
    p3.recover(x);
    p3.ask(Prepare.class, x, p2);
    p3.ask(Accept.class, x, p1);

    recover(c, p2, p3);
    assertThat(stage.finish()).containsExactly(c, x);
  }

  @Test
  void noFastDecisionFollowsARetry() {
    long b = p2.propose(20);
    long c = p1.propose(10);
    p1.tell(Propose.class, c, p3);
    p2.recover(b);
    p1.ask(Propose.class, c, p2);
    p1.tell(Accept.class, c, p2);
    p3.tell(Vote.class, c, p1);

    recover(c, p3, p2);
    assertThat(p3.decision(c).time()).isEqualTo(21);
    assertThat(stage.finish()).endsWith(c);
  }

  @Test
  void aPromiseEndsThePermitsOfTheFirstBallot() {
    long c = p1.propose(10);
    long x = p1.propose(20);
    p1.tell(Propose.class, x, p2);
    recover(x, p2, p3);

    p1.ask(Propose.class, c, p2);
    assertThat(p2.votes(c)).containsExactly(21L);
    assertThat(stage.finish()).containsExactly(x, c);
  }

  @Test
  void aRestartNeverReusesABallot() {
    long c = p1.propose(10);
    p1.tell(Propose.class, c, p2);
    p3.hangDisk();
    p3.recover(c);
    p3.askIfSent(Prepare.class, c, p1, p2);
    p3.restart();

    recover(c, p3, p1);
    assertThat(stage.finish()).isEmpty();
  }

  @Test
  void aRestartedProposerAbsorbsNothing() {
    long b = p2.propose(20);
    p2.ask(Propose.class, b, p1);
    long x = p3.propose(10);
    p3.ask(Propose.class, x, p2);
    p3.tell(Accept.class, x, p2);
    p3.hangDisk();
    p2.tell(Accepted.class, x, p3);
    assertThat(p3.decision(x).time()).isEqualTo(21);
    p3.restart();

    long c = p1.propose(21);
    p1.ask(Propose.class, c, p3);
    assertThat(stage.finish()).startsWith(b, x);
  }

  @Test
  void nothingIsOrderedBelowACheckpoint() {
    long c = p3.propose(10);
    checkpointAtP2();

    p3.ask(Propose.class, c, p2);
    assertThat(p2.votes(c)).containsExactly(21L);
  }

  @Test
  void everythingAboveACheckpointWaitsForIt() {
    long barrier = checkpointAtP2();

    long c = p3.propose(30);
    p3.ask(Propose.class, c, p2);
    assertThat(p3.decision(c).deps().contains(barrier)).isTrue();
  }

  private long checkpointAtP2() {
    long barrier = p1.propose(20);
    p1.ask(Propose.class, barrier, p2);
    p1.tell(Stable.class, barrier, p2);
    p2.restartFromCheckpoint();
    return barrier;
  }

  private static void recover(long id, Actor recoverer, Actor helper) {
    recoverer.recover(id);
    recoverer.ask(Prepare.class, id, helper);
    recoverer.ask(Accept.class, id, helper);
  }
}
