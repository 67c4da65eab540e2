package dev.curia.verification.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.caesar.model.Message.Accept;
import dev.curia.replication.caesar.model.Message.Prepare;
import dev.curia.replication.caesar.model.Message.Propose;
import dev.curia.replication.caesar.model.Message.Stable;
import dev.curia.replication.caesar.model.Message.Vote;
import dev.curia.verification.simulator.Stage.Actor;
import org.junit.jupiter.api.Test;

/**
 * The eight schedules under which Caesar4.tla breaks its invariants or gets stuck. Each ends safely
 * here. Equal times are ordered by id, and so here by proposer.
 */
class CounterexamplesTest {
  Stage stage;
  Actor p1;
  Actor p2;
  Actor p3;
  Actor p4;
  Actor p5;

  private void cast(int size, long linkMicros) {
    stage = new Stage(size, linkMicros);
    p1 = stage.replica(0);
    p2 = stage.replica(1);
    p3 = stage.replica(2);
    if (size == 5) {
      p4 = stage.replica(3);
      p5 = stage.replica(4);
    }
  }

  /** There, a second vote on a hid it from c, and both were decided without the other. */
  @Test
  void revote() {
    cast(3, 0);
    long b = p3.propose(20);
    p3.ask(Propose.class, b, p2);
    p3.tell(Stable.class, b, p2);
    long a = p1.propose(10);
    p1.ask(Propose.class, a, p2);
    long c = p3.propose(30);
    p3.tell(Propose.class, c, p2);

    p1.ask(Propose.class, a, p2);
    assertThat(p2.votes(a)).containsExactly(21L);

    p2.tell(Vote.class, c, p3);
    p1.ask(Accept.class, a, p2);
    assertThat(p3.decision(c).deps().contains(a)).isTrue();
    assertThat(stage.finish()).containsExactly(b, a, c);
  }

  /** There, a's second record let c in below a, for which a's first record does not wait. */
  @Test
  void secondDecisionPermits() {
    cast(3, 0);
    long b = p1.propose(20);
    p1.ask(Propose.class, b, p2, p3);
    long a = p1.propose(30);
    p1.ask(Propose.class, a, p2);
    long c = p3.propose(25);
    p2.recover(a);
    p2.ask(Prepare.class, a, p3);
    p2.ask(Accept.class, a, p3);
    assertThat(p1.decision(a).deps().contains(c)).isFalse();
    assertThat(p2.decision(a).deps().contains(c)).isTrue();

    p3.ask(Propose.class, c, p2);
    assertThat(p2.votes(c)).containsExactly(31L);
    assertThat(stage.finish()).containsExactly(b, a, c);
  }

  /** There, the recovery of c was rejected by p3, and c was decided again at a later time. */
  @Test
  void recoveryRejects() {
    cast(3, 0);
    long c = decideBelowWhatP3HasAccepted();

    p2.recover(c);
    p2.ask(Prepare.class, c, p3);
    p2.ask(Accept.class, c, p3);
    assertThat(p2.decision(c).time()).isEqualTo(21);
    assertThat(stage.finish()).hasSize(3).element(1).isEqualTo(c);
  }

  /** There, p3's reject passed for proof that c was undecided, and c was moved. */
  @Test
  void rejectionProvesNothing() {
    cast(3, 0);
    long c = decideBelowWhatP3HasAccepted();
    p1.tell(Propose.class, c, p3);
    assertThat(p3.votes(c)).containsExactly(22L);

    p3.recover(c);
    p3.ask(Prepare.class, c, p2);
    p3.ask(Accept.class, c, p2);
    assertThat(p3.decision(c).time()).isEqualTo(21);
    assertThat(stage.finish()).hasSize(3).element(1).isEqualTo(c);
  }

  private long decideBelowWhatP3HasAccepted() {
    long b = p3.propose(20);
    p3.ask(Propose.class, b, p1);
    long a = p2.propose(10);
    p2.ask(Propose.class, a, p3);
    p2.tell(Accept.class, a, p3);
    long c = p1.propose(21);
    p1.ask(Propose.class, c, p2);
    assertThat(p1.decision(c).time()).isEqualTo(21);
    return c;
  }

  /** There, the second recovery of b took a into its deps, which let a in below b. */
  @Test
  void whitelistLost() {
    cast(5, 0);
    long b = p4.propose(20);
    p4.ask(Propose.class, b, p1, p2, p3);
    long a = p5.propose(10);
    p1.recover(b);
    p1.ask(Prepare.class, b, p2, p3);
    p2.recover(b);
    p2.ask(Prepare.class, b, p1, p5);
    p2.ask(Accept.class, b, p1, p5);
    p2.tell(Stable.class, b, p1);
    assertThat(p4.decision(b).deps().contains(a)).isFalse();
    assertThat(p2.decision(b).deps().contains(a)).isTrue();

    p5.ask(Propose.class, a, p1, p2);
    assertThat(p1.votes(a)).containsExactly(21L);
    assertThat(p2.votes(a)).containsExactly(21L);
    assertThat(stage.finish()).containsExactly(b, a);
  }

  /** There, the recovery of a asked for new votes, and got them below b. */
  @Test
  void whitelistBypassed() {
    cast(5, 0);
    long b = p4.propose(20);
    p4.ask(Propose.class, b, p1, p2, p3);
    long a = p5.propose(10);
    p5.recover(a);
    p5.ask(Prepare.class, a, p1, p2);
    p1.recover(b);
    p1.ask(Prepare.class, b, p2, p5);
    p1.ask(Accept.class, b, p2, p5);
    assertThat(p1.decision(b).deps().contains(a)).isTrue();

    p5.ask(Accept.class, a, p1, p2);
    assertThat(p5.decision(a).isNoop()).isTrue();
    assertThat(stage.finish()).containsExactly(b);
  }

  /** There, the recovery of c dropped a from its deps, and a was then decided below c. */
  @Test
  void whitelistDrops() {
    cast(5, 0);
    long b = p4.propose(20);
    p4.ask(Propose.class, b, p1, p5);
    p4.ask(Accept.class, b, p1, p5);
    p4.tell(Stable.class, b, p1);
    long a = p2.propose(10);
    p2.ask(Propose.class, a, p3, p1);
    long c = p5.propose(30);
    p5.tell(Propose.class, c, p3, p4);

    p4.recover(c);
    p4.ask(Prepare.class, c, p3, p5);
    p4.ask(Accept.class, c, p3, p5);
    assertThat(p4.decision(c).deps().contains(a)).isTrue();

    p2.ask(Accept.class, a, p1, p3);
    assertThat(p2.decision(a).time()).isEqualTo(21);
    assertThat(stage.finish()).containsExactly(b, a, c);
  }

  /** There, with p3 dead, c waited for a at p1 and a for c at p2, for ever. */
  @Test
  void waitCycle() {
    cast(3, 20_000);
    long b = p1.propose(20);
    p1.ask(Propose.class, b, p2);
    long a = p3.propose(10);
    p3.tell(Propose.class, a, p1);
    assertThat(p1.votes(a)).containsExactly(21L);
    long c = p2.propose(21);

    p2.tell(Propose.class, c, p1);
    p3.tell(Propose.class, a, p2);
    assertThat(p1.votes(c)).isEmpty();
    assertThat(p2.votes(a)).isEmpty();

    p3.die();
    assertThat(stage.finish()).containsExactly(b, c);
  }
}
