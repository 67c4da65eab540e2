package dev.curia.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.StateView;
import dev.curia.replication.machine.UnavailableException;
import dev.curia.replication.machine.UnknownCommandException;
import dev.curia.replication.machine.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs of different releases in one cluster, and on one directory. */
@Timeout(120)
class VersionsTest {
  private static final int DEPOSIT = 1;
  private static final int SPEND = 2;

  @TempDir Path root;
  Replicas<Payment, Long, Long> cluster;
  final AtomicInteger applied = new AtomicInteger();

  record Payment(int kind, long cents) {}

  /** Its second version knows how to spend, and may or may not say so. */
  private Replica.Builder<Payment, Long, Long> bank(int knownKinds, boolean declares) {
    return bank(
        knownKinds,
        declares,
        Codec.of(
            (payment, out) -> out.int8(payment.kind).int64(payment.cents),
            in -> {
              Payment payment = new Payment(in.int8(), in.int64());
              if (payment.kind > knownKinds) {
                throw new IllegalArgumentException("no kind " + payment.kind);
              }
              return payment;
            }));
  }

  private Replica.Builder<Payment, Long, Long> bank(
      int knownKinds, boolean declares, Codec<Payment> codec) {
    StateMachine<Payment, Long, Long> machine =
        new StateMachine<>() {
          @Override
          public Keys keys(Payment payment) {
            return Keys.writing("balance");
          }

          @Override
          public Long apply(Payment payment, State<Long> state) {
            if (payment.kind > knownKinds) {
              throw new UnknownCommandException("no handler for kind " + payment.kind);
            }
            applied.incrementAndGet();
            long balance =
                state.getOrDefault("balance", 0L)
                    + (payment.kind == SPEND ? -payment.cents : payment.cents);
            state.put("balance", balance);
            return balance;
          }

          @Override
          public int version() {
            return declares ? knownKinds : 1;
          }

          @Override
          public int versionOf(Payment payment) {
            return declares ? payment.kind : 1;
          }
        };
    return Replica.builder(machine).codecs(codec, Codec.LONG, Codec.LONG);
  }

  private static Codec<Payment> plain(boolean withNewField) {
    return Codec.of(
        (payment, out) ->
            out.int8(payment.kind).int64(payment.cents).raw(new byte[1], 0, withNewField ? 1 : 0),
        in -> {
          Payment payment = new Payment(in.int8(), in.int64());
          in.skip(withNewField ? 1 : 0);
          return payment;
        });
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private long pay(String replica, int kind, long cents) {
    return cluster.at(replica).submit(new Payment(kind, cents)).join();
  }

  @ParameterizedTest
  @CsvSource({"decoder, no kind 2", "machine, no handler for kind 2", "field, 1 bytes unread"})
  void aReplicaStopsAtACommandThatItDoesNotKnowAndRunsItOnceItDoes(String lacking, String cause)
      throws IOException {
    Function<String, Replica.Builder<Payment, Long, Long>> newer =
        name -> bank(SPEND, false, plain(lacking.equals("field")));
    Replica.Builder<Payment, Long, Long> older =
        switch (lacking) {
          case "decoder" -> bank(DEPOSIT, false);
          case "machine" -> bank(DEPOSIT, false, plain(false));
          default -> bank(SPEND, false, plain(false));
        };
    cluster =
        new Replicas<>(root, name -> name.equals("c") ? older : newer.apply(name), "a", "b", "c");
    cluster.startAll();
    assertThat(pay("a", SPEND, 70)).isEqualTo(-70);
    assertThatThrownBy(cluster.at("c").stopped()::join)
        .hasMessageContainingAll("cannot run command ", "-1: ", cause);
    assertThatThrownBy(() -> pay("c", DEPOSIT, 1)).hasCauseInstanceOf(UnavailableException.class);

    cluster.stop("c");
    cluster.programs = newer;
    cluster.start("c");
    assertThat(pay("c", DEPOSIT, 100)).isEqualTo(30);
  }

  @Test
  void aNewCommandIsNotSentUntilTheVersionHasRisenAndTheOldProgramIsThenRefused()
      throws IOException {
    cluster =
        new Replicas<>(root, name -> bank(name.equals("c") ? DEPOSIT : SPEND, true), "a", "b", "c");
    cluster.startAll();
    assertThat(pay("a", DEPOSIT, 100)).isEqualTo(100);
    assertThatThrownBy(() -> pay("a", SPEND, 70))
        .hasCauseInstanceOf(UnavailableException.class)
        .hasMessageContaining("needs version 2");
    assertThat(cluster.at("b").read("balance", StateView::version).join()).isEqualTo(1);

    cluster.stop("c");
    cluster.programs = name -> bank(SPEND, true);
    cluster.start("c").ready().join();
    assertThat(pay("c", SPEND, 70)).isEqualTo(30);
    assertThat(cluster.at("b").read("balance", StateView::version).join()).isEqualTo(2);
    assertThat(cluster.at("c").status().version()).isEqualTo(new Version(2, 2));

    cluster.stop("c");
    cluster.programs = name -> bank(DEPOSIT, true);
    assertThatThrownBy(() -> cluster.start("c"))
        .hasMessageContaining("at version 2, and this program supports only 1");
    cluster.wipe("c");
    assertThatThrownBy(cluster.start("c").stopped()::join)
        .hasMessageContaining("this program supports only 1");
    assertThat(pay("a", DEPOSIT, 1)).isEqualTo(31);
  }

  @Test
  void aLoggedCommandThatTheCodecNoLongerReadsIsNamedAtOpening() throws IOException {
    depositThrice();
    cluster.kill("a");
    cluster.programs = name -> bank(DEPOSIT, false, plain(true));
    assertThatThrownBy(() -> cluster.start("a"))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("cannot run command ", "-0-0-0-1: ", "010000000000000005");

    cluster.programs = name -> bank(DEPOSIT, false, plain(false));
    cluster.start("a");
    assertThat(pay("a", DEPOSIT, 1)).isEqualTo(16);
  }

  @Test
  void afterACleanStopNoCommandIsReadOrRunAgain() throws IOException {
    depositThrice();
    cluster.programs = name -> bank(DEPOSIT, false, plain(true));
    for (int starts = 1; starts <= 3; starts++) {
      cluster.stop("a");
      applied.set(0);
      cluster.start("a");
      assertThat(pay("a", DEPOSIT, 1)).isEqualTo(15 + starts);
      assertThat(applied).hasValue(1);
    }
  }

  @Test
  void aCommandThatItsOwnCodecCannotReadIsNeverSent() throws IOException {
    cluster = new Replicas<>(root, name -> bank(DEPOSIT, false), "a").startAll();
    assertThatThrownBy(() -> pay("a", SPEND, 1))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("cannot read back");
    assertThat(pay("a", DEPOSIT, 1)).isEqualTo(1);
  }

  private void depositThrice() throws IOException {
    cluster = new Replicas<>(root, name -> bank(DEPOSIT, false, plain(false)), "a").startAll();
    for (int i = 0; i < 3; i++) {
      pay("a", DEPOSIT, 5);
    }
  }
}
