package dev.curia.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.testkit.Ledger.Add;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class TestClusterTest {
  private static Replica.Builder<String, String, String> machine(
      Codec<String> values, BiFunction<String, State<String>, String> apply) {
    var machine =
        new StateMachine<String, String, String>() {
          @Override
          public Keys keys(String key) {
            return Keys.writing(key);
          }

          @Override
          public String apply(String key, State<String> state) {
            return apply.apply(key, state);
          }
        };
    return Replica.builder(machine).codecs(Codec.STRING, values, Codec.STRING);
  }

  private static Throwable useOf(Supplier<Replica.Builder<String, String, String>> builders) {
    return catchThrowable(() -> {
      try (var cluster = TestCluster.of(7, builders)) {
        cluster.replica("a").submit("Key").join();
      }
    });
  }

  private static Throwable storing(Supplier<?> value) {
    return useOf(() ->
        machine(
            Codec.STRING,
            (key, state) -> {
              state.put(key, value.get().toString());
              return "ok";
            }));
  }

  @Test
  void aMachineThatDependsOnMoreThanItsStateIsCaught() {
    assertThat(storing(() -> "constant")).isNull();
    assertThat(storing(UUID::randomUUID))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll("the key 'Key'", "seed 7");
    // Once the code is compiled, all the replicas often run a command in the same millisecond.
    for (int run = 0; run < 200; run++) {
      assertThat(storing(System::currentTimeMillis)).isInstanceOf(AssertionError.class);
    }
    assertThat(useOf(() -> machine(Codec.STRING, (key, state) -> UUID.randomUUID().toString())))
        .hasMessageContaining("the command Key gives");
  }

  @Test
  void aCodecThatLosesSomethingIsCaught() {
    Codec<String> lossy =
        Codec.of((text, out) -> out.string(text.toLowerCase(Locale.ROOT)), Decoder::string);
    assertThat(useOf(() -> machine(lossy, (key, state) -> String.valueOf(state.put(key, key)))))
        .hasMessageContaining("reads the value Key back as key");
  }

  @Test
  void aSeedDecidesTheWholeRun() {
    assertThat(run(3)).isEqualTo(run(3)).isNotEqualTo(run(4));
  }

  private static List<String> run(long seed) {
    List<String> outcomes = new ArrayList<>();
    try (var cluster = TestCluster.of(seed, Ledger::builder)) {
      cluster.injectFaults();
      for (int i = 0; i < 300; i++) {
        outcomes.add(
            cluster
                .anyReplica()
                .submit(new Add("x", 1))
                .handle((sum, failure) -> sum + " at " + cluster.now())
                .join());
        cluster.advance(Duration.ofMillis(20));
      }
    }
    return outcomes;
  }

  @Test
  void aFutureThatCanNeverCompleteFailsTheTest() {
    var cluster = TestCluster.of(1, 1, name -> Ledger.builder());
    assertThatThrownBy(() -> cluster.await(new CompletableFuture<>()))
        .hasMessageContaining("ten simulated minutes");
  }
}
