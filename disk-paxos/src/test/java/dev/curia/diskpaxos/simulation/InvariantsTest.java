package dev.curia.diskpaxos.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.diskpaxos.simulation.Instance.Proc;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.synod.Bytes;
import dev.curia.diskpaxos.synod.Synod;
import dev.curia.diskpaxos.synod.Value;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each predicate must reject a state that breaks its rule. */
class InvariantsTest {
  private static final Value BASE = new Value(1, List.of(0L, 1L, 2L), Bytes.EMPTY);
  private static final Synod FIRST = Exploration.ballot(BASE, 1);
  private static final Synod SECOND = Exploration.ballot(BASE, 2);
  private static final Instance BOTH = Instance.after(BASE).start(FIRST).start(SECOND);

  @Test
  void hInv1RejectsAnInputOfAnotherInstance() {
    Synod early = Exploration.ballot(BASE.next(Bytes.EMPTY), 1);
    assertThat(broken(Instance.after(BASE).start(early))).contains(1);
  }

  @Test
  void hInv2RejectsAReadBeforeTheWrite() {
    assertThat(broken(readNothing(BOTH, FIRST, 0))).containsExactly(2);
  }

  @Test
  void hInv3RejectsTwoProcessesThatMissEachOther() {
    assertThat(broken(mergeBlindly(mergeBlindly(BOTH, FIRST, 0), SECOND, 0))).containsExactly(3);
  }

  @Test
  void hInv4RejectsPhase2WithoutAMajorityOfPromises() {
    Block own = FIRST.dblock();
    Block accepted = new Block(BASE, own.mbal(), own.mbal(), FIRST.input());
    Synod hasty = new Synod(2, accepted, FIRST.input(), accepted, Set.of());
    assertThat(broken(Instance.after(BASE).start(hasty))).containsExactly(4);
  }

  @Test
  void hInv5RejectsALaterBallotThatMissedAnAcceptedValue() {
    Instance accepted = mergeBlindly(BOTH, FIRST, 0, 1, 0);
    assertThat(broken(mergeBlindly(accepted, SECOND, 0, 1))).contains(5);
  }

  @Test
  void hInv6RejectsALaterBallotThatMissedTheChosenValue() {
    Instance chosen = mergeBlindly(BOTH, FIRST, 0, 1, 0, 1);
    assertThat(broken(chosen)).isEmpty();
    assertThat(broken(mergeBlindly(chosen, SECOND, 0, 1))).containsExactly(6);
  }

  private static Instance mergeBlindly(Instance state, Synod who, int... disks) {
    for (int disk : disks) {
      Proc p = state.proc(who.dblock().mbal());
      state = readNothing(state.write(disk, state.dblock(p)), who, disk);
    }
    return state;
  }

  private static Instance readNothing(Instance state, Synod who, int disk) {
    return state.read(who.dblock().mbal(), disk, List.of(), Block.after(BASE));
  }

  private static List<Integer> broken(Instance state) {
    return new Invariants(state).broken();
  }
}
