package dev.curia.diskpaxos.synod;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Schedules that random runs seldom find, as scripts. */
class ProposerTest {
  private static final long A = 1;
  private static final long B = 2;
  private static final long C = 3;
  private static final long D = 4;
  private static final Value FIRST = new Value(1, List.of(A, B, C), Bytes.EMPTY);

  private final Random random = new Random(1);
  private final Map<Long, Block> disks = new HashMap<>();

  @Test
  void aReaderThatFinishesASwapDoesNotTakeItForTheLatestValue() {
    Proposer repair = call(current -> current.version() == 1 ? current.nextWithDisk(C, D) : null);
    Value swapped = finish(repair, A, C);
    disks.put(B, Block.after(swapped));
    // The old majority {A, C} and the new majority {B, D} have no disk in common.
    Value latest = finish(call(current -> current.next(Bytes.utf8("later"))), B, D);

    Proposer reader = call(Change.READ);
    serve(reader, 20, A, C);

    assertThat(reader.outcome()).isNull();
    assertThat(finish(reader, A, B)).isEqualTo(latest);
  }

  @Test
  void aReaderDecidesAValueThatOneDiskAcceptedBeforeReturningIt() {
    Proposer writer = call(current -> current.next(Bytes.utf8("half")));
    serve(writer, 2, A, B);
    serve(writer, 1, A);

    Value first = finish(call(Change.READ), A, B);

    assertThat(first.payload().text()).isEqualTo("half");
    assertThat(finish(call(Change.READ), B, C)).isEqualTo(first);
  }

  @Test
  void aReplacedDiskThatComesBackHasNoVote() {
    Value swapped = FIRST.nextWithDisk(C, D);
    disks.put(A, Block.after(swapped));
    Proposer writer = call(current -> current.next(Bytes.EMPTY));

    serve(writer, 20, A, C);

    assertThat(writer.outcome()).isNull();
  }

  private Proposer call(Change change) {
    return new Proposer(change, false, random, 0);
  }

  private Value finish(Proposer proposer, long... reachable) {
    serve(proposer, 20, reachable);
    return proposer.outcome().value();
  }

  private void serve(Proposer proposer, int requests, long... reachable) {
    for (int i = 0; i < requests && proposer.outcome() == null; i++) {
      Proposer.Request request = proposer.request();
      for (long disk : reachable) {
        Block join = disks.getOrDefault(disk, disk == D ? Block.NONE : Block.after(FIRST));
        disks.put(disk, request.merge() == null ? join : join.join(request.merge()));
        proposer.receive(request, disk, disks.get(disk), 0);
      }
    }
  }
}
