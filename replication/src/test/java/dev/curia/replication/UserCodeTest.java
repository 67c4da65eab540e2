package dev.curia.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.CommandFailedException;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.UnknownOutcomeException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a program's machine, codecs, queries and callbacks do, the cluster has a way on. */
@Timeout(120)
class UserCodeTest {
  private static final Pattern NAME = Pattern.compile("--skip (\\S+),");

  @TempDir Path root;
  Replicas<String, Name, String> cluster;

  record Name(String text) {
    static final Codec<Name> CODEC =
        Codec.of((name, out) -> out.string(name.text), in -> new Name(in.string()));
  }

  private static final class Names implements StateMachine<String, Name, String> {
    @Override
    public Keys keys(String command) {
      return Keys.writing("name");
    }

    @Override
    public String apply(String command, State<Name> state) {
      String old = state.getOrDefault("name", new Name("")).text;
      state.put("name", new Name(command.equals("null") ? null : old + command.charAt(0)));

      return old + command.matches("(a|b)*");
    }
  }

  private static Replica.Builder<String, Name, String> program() {
    return Replica.builder(new Names()).codecs(Codec.STRING, Name.CODEC, Codec.STRING);
  }

  @BeforeEach
  void start() throws IOException {
    cluster = new Replicas<>(root, name -> program(), "a", "b", "c").startAll();
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private String name(String replica) {
    return cluster.at(replica).read("name", state -> state.get("name").text).join();
  }

  @Test
  void aValueThatTheCodecCannotWriteFailsItsCommandAtOnce() {
    cluster.at("a").submit("x").join();
    assertThatThrownBy(() -> cluster.at("a").submit("null").join())
        .cause()
        .isInstanceOf(CommandFailedException.class)
        .hasCauseInstanceOf(NullPointerException.class);
    assertThat(name("b")).isEqualTo("x");
  }

  @Test
  void aDeepRecursionRuns() {
    assertThat(cluster.at("a").submit("ab".repeat(10_000)).join()).isEqualTo("true");
  }

  @Test
  void aCommandThatKillsEveryReplicaIsNamedAndSkipped() throws IOException {
    cluster.at("a").submit("x").join();
    assertThatThrownBy(() -> cluster.at("a").submit("ab".repeat(2_000_000)).join())
        .hasCauseInstanceOf(UnknownOutcomeException.class);
    Set<String> named = new HashSet<>();
    for (String replica : cluster.members.keySet()) {
      Throwable why = cluster.at(replica).stopped().handle((closed, failure) -> failure).join();
      assertThat(why).hasMessageContaining("StackOverflowError");
      NAME.matcher(why.getMessage()).results().forEach(match -> named.add(match.group(1)));
    }
    assertThat(named).hasSize(1);
    String command = named.iterator().next();
    cluster.close();

    ByteArrayOutputStream backup = new ByteArrayOutputStream();
    assertThat(program().skip(command).salvage(cluster.directory("a"), backup).keys()).isEqualTo(1);
    cluster.options = builder -> builder.skip(" " + command.toUpperCase(Locale.ROOT));
    cluster.startAll();
    assertThat(cluster.at("b").submit("y").join()).startsWith("x");
    assertThat(name("c")).isEqualTo("xy");

    cluster.close();
    cluster.options = builder -> builder;
    cluster.startAll();
    assertThat(name("a")).isEqualTo("xy");
  }

  @Test
  void callbacksMayWaitForFurtherCommands() {
    Replica<String, Name, String> replica = cluster.at("a");
    List<CompletableFuture<String>> all =
        IntStream.range(0, 1_000)
            .mapToObj(i -> replica.submit("x").thenApply(first -> replica.submit("y").join()))
            .toList();
    all.forEach(CompletableFuture::join);
    assertThat(name("b")).hasSize(2_000);
  }

  @Test
  void blockedCallbacksHoldUpNeitherOtherFuturesNorClose() {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    List<CompletableFuture<Void>> blocked = new ArrayList<>();
    // The loop is held, so that no future is complete before its callback is there.
    CompletableFuture<Void> attached = new CompletableFuture<>();
    NettyLoop.of(cluster.at("a")).eventLoop().execute(attached::join);
    IntStream.range(0, 600)
        .forEach(i -> blocked.add(cluster.at("a").submit("x").thenRun(gate::join)));
    attached.complete(null);
    assertThat(cluster.at("a").submit("y").join()).hasSizeGreaterThan(1);
    cluster.stop("a");
    gate.complete(null);
    blocked.forEach(CompletableFuture::join);
  }

  @Test
  void waitingOnTheReplicasOwnThreadThrowsAtOnce() {
    Replica<String, Name, String> replica = cluster.at("a");
    assertThatThrownBy(() ->
            replica
                .read("name", state -> replica.submit("x").thenApply(String::trim).join())
                .join())
        .cause()
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("own thread");
    assertThat(replica.submit("y").join()).isNotNull();
  }

  @Test
  void whatAQueryThrowsIsItsCallersAlone() {
    for (Throwable thrown :
        List.of(new IOException("checked"), new StackOverflowError(), new Throwable())) {
      assertThatThrownBy(() -> cluster.at("a").read("name", state -> sneak(thrown)).join())
          .rootCause()
          .isSameAs(thrown);
    }
    assertThatThrownBy(() -> cluster.at("a").removeMember(null))
        .isInstanceOf(NullPointerException.class);
    assertThat(cluster.at("a").submit("x").join()).isEqualTo("false");
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T extends Throwable> String sneak(Throwable thrown) throws T {
    throw (T) thrown;
  }

  @Test
  void heartbeatsGoOnDuringALongCommand() throws IOException {
    cluster.close();
    AtomicBoolean mayEnd = new AtomicBoolean();
    AtomicBoolean hasBegun = new AtomicBoolean();
    cluster.programs =
        name ->
            Replica.builder(
                    new StateMachine<String, Name, String>() {
                      @Override
                      public Keys keys(String command) {
                        return Keys.writing("name");
                      }

                      @Override
                      public String apply(String command, State<Name> state) {
                        while (name.equals("c") && !mayEnd.get()) {
                          hasBegun.set(true);
                          state.get("name");
                        }
                        return "";
                      }
                    })
                .codecs(Codec.STRING, Name.CODEC, Codec.STRING);
    cluster.startAll().awaitVoters("a", "a", "b", "c");
    cluster.at("a").submit("x").join();
    Replicas.until(hasBegun::get);
    try {
      await()
          .pollInterval(Duration.ofMillis(10))
          .during(Duration.ofMillis(400))
          .atMost(Duration.ofMillis(1_500))
          .until(() -> cluster.at("a").status().members().get(2).reachable());
    } finally {
      mayEnd.set(true);
    }
  }
}
