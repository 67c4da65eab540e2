package dev.curia.replication.host;

import static dev.curia.replication.platform.Platform.Witness.OVERTAKEN;
import static dev.curia.replication.platform.Platform.Witness.SILENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.curia.diskpaxos.DiskStore;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.platform.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.SubstituteLogger;

class DiskWitnessTest {
  private static final long CLUSTER = 0xc1;

  private final Queue<Runnable> jobs = new ArrayDeque<>();
  private final List<DiskWitness> witnesses = new ArrayList<>();
  private final Queue<SubstituteLoggingEvent> log = new ArrayDeque<>();
  private Path file;
  private List<String> disks;
  private long id;
  private DiskWitness a;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    file = directory.resolve("witness");
    disks = List.of(file.toString());
    id = init();
    a = witness("a");
  }

  @AfterEach
  void stop() {
    witnesses.forEach(DiskWitness::close);
  }

  /** Gives the id as release 0.1.0 stored it in its epochs. */
  private long init() throws Exception {
    return DiskStore.init(disks).getLeastSignificantBits() >>> 1 | 1;
  }

  private DiskWitness witness(String name) {
    DiskWitness witness =
        new DiskWitness(
            name,
            disks,
            (job, done) -> jobs.add(() -> run(job, done)),
            new SubstituteLogger("curia", log, false));
    witnesses.add(witness);
    return witness;
  }

  private static void run(Platform.Job job, Runnable done) {
    try {
      job.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    done.run();
  }

  private long answerTo(Consumer<LongConsumer> question) {
    List<Long> answers = new ArrayList<>();
    question.accept(answers::add);
    assertThat(answers).isEmpty();
    jobs.remove().run();
    assertThat(answers).hasSize(1);
    return answers.get(0);
  }

  private long agree(DiskWitness witness, long store, long epoch, long value) {
    return answerTo(answer -> witness.agree(store, CLUSTER, epoch, value, answer));
  }

  @Test
  void theFirstOfferWinsAndALaterEpochOvertakes() {
    DiskWitness b = witness("b");

    assertThat(agree(a, id, 1, 10)).isEqualTo(10);
    assertThat(agree(b, id, 1, 20)).isEqualTo(10);
    assertThat(agree(b, id, 2, 30)).isEqualTo(30);
    assertThat(agree(a, id, 1, 10)).isEqualTo(OVERTAKEN);
  }

  @Test
  void aVerdictOfTheFirstReleaseHolds() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      store.agree("curia-cluster-c1", 4, new Encoder().int64(10).toBytes());
    }

    assertThat(agree(a, id, 4, 20)).isEqualTo(10);
  }

  @Test
  void aValueThatMakesNoSenseIsSilence() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      store.agree("curia-cluster-c1", 4, new byte[1]);
    }

    assertThat(agree(a, id, 4, 20)).isEqualTo(SILENT);
  }

  @Test
  void everyProbeWritesAlsoAfterARestart() throws Exception {
    try (DiskStore store = DiskStore.open(disks)) {
      long epoch = 0;
      for (DiskWitness incarnation : List.of(a, a, witness("a"), a)) {
        assertThat(answerTo(incarnation::probe)).isEqualTo(id);
        assertThat(store.agreed("curia-probe-a").orElseThrow().epoch()).isEqualTo(++epoch);
      }
    }
  }

  @Test
  void probesLeaveNoSeatsOrThreadsBehind() throws Exception {
    for (int i = 0; i < 100; i++) {
      assertThat(answerTo(a::probe)).isEqualTo(id);
    }

    assertThat(diskThreads()).isEqualTo(1);
    a.close();
    assertThat(DiskStore.status(disks).disks().get(0).takenSeats()).isZero();
    Waiting.until("the end of the threads", () -> diskThreads() == 0);
  }

  private long diskThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("curia-disk " + file))
        .count();
  }

  @Test
  void probesThatWaitShareOneAnswer() {
    List<Long> answers = new ArrayList<>();
    a.probe(answers::add);
    a.probe(answers::add);
    jobs.remove().run();

    assertThat(answers).containsExactly(id, id);
    assertThat(jobs).isEmpty();
  }

  @Test
  void anEmptiedFileIsNoticedAtOnce() throws Exception {
    assertThat(answerTo(a::probe)).isEqualTo(id);
    Files.write(file, new byte[0]);

    assertThat(answerTo(a::probe)).isEqualTo(SILENT);
    assertThat(agree(a, id, 1, 10)).isEqualTo(SILENT);
  }

  @Test
  void aReadOnlyFileIsNoticedAtOnce() {
    assertThat(answerTo(a::probe)).isEqualTo(id);
    assertThat(file.toFile().setReadOnly()).isTrue();
    assumeFalse(Files.isWritable(file), "root may write anyway");

    assertThat(answerTo(a::probe)).isEqualTo(SILENT);
  }

  @Test
  void aNewStoreIsFoundAndAnswersOnlyToItsOwnId() throws Exception {
    assertThat(answerTo(a::probe)).isEqualTo(id);
    assertThat(agree(a, id, 1, 10)).isEqualTo(10);
    Files.delete(file);
    assertThat(answerTo(a::probe)).isEqualTo(SILENT);
    long next = init();

    assertThat(agree(a, id, 1, 20)).isEqualTo(SILENT);
    assertThat(answerTo(a::probe)).isEqualTo(next);
    assertThat(agree(a, id, 1, 20)).isEqualTo(SILENT);
    assertThat(agree(a, next, 1, 30)).isEqualTo(30);
  }

  @Test
  void eachChangeOfStateIsOneLine() throws Exception {
    Path away = file.resolveSibling("away");
    answerTo(a::probe);
    Files.move(file, away);
    answerTo(a::probe);
    answerTo(a::probe);
    Files.move(away, file);
    answerTo(a::probe);
    answerTo(a::probe);

    assertThat(log)
        .map(it -> MessageFormatter.basicArrayFormat(it.getMessage(), it.getArgumentArray()))
        .satisfiesExactly(
            line -> assertThat(line).contains("a: the witness failed", "missing"),
            line -> assertThat(line).contains("a: the witness works again"));
  }
}
