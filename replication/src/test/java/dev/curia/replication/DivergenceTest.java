package dev.curia.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.replication.machine.Verification;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The mistakes in a user's program that would part its replicas. */
@Timeout(120)
class DivergenceTest {
  private static final String RANDOM = "random";

  private static final String EDIT = "edit".repeat(300);

  @TempDir Path root;
  Replicas<String, Note, String> cluster;

  /** Its codec forgets the author. */
  record Note(List<String> words, String author) {}

  private static final class Notes implements StateMachine<String, Note, String> {
    @Override
    public Keys keys(String word) {
      return Keys.writing("note");
    }

    @Override
    public String apply(String word, State<Note> state) {
      if (word.equals(EDIT)) {
        state.edit(Key.of("note")).words.add(word);
        return "";
      }
      Note old = state.getOrDefault("note", new Note(List.of(), ""));
      List<String> words = new ArrayList<>(old.words);
      words.add(word.equals(RANDOM) ? UUID.randomUUID().toString() : word);
      state.put("note", new Note(words, "someone"));
      return old.author;
    }
  }

  @BeforeEach
  void start() throws IOException {
    cluster = new Replicas<>(root, name -> program(false), "a", "b", "c");
    cluster.startAll().at("a").submit("first").join();
  }

  /** The flag makes no difference but to the bytes, as a set's order in one JVM may. */
  private static Replica.Builder<String, Note, String> program(boolean flag) {
    Codec<Note> notes =
        Codec.of(
            (note, out) -> out.string(String.join(" ", note.words)).bool(flag),
            in -> new Note(new ArrayList<>(List.of(in.string().split(" ", -1))), ""));
    return Replica.builder(new Notes()).codecs(Codec.STRING, notes, Codec.STRING);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private Note noteAt(String replica) {
    return cluster.at(replica).read("note", state -> state.get("note")).join();
  }

  @Test
  void chanceInApplyIsNoticedUnaskedAndNoReplicaIsSacrificed() {
    cluster.at("a").submit(RANDOM).join();
    for (String name : cluster.members.keySet()) {
      Replicas.until(() -> cluster.at(name).status().diverged());
      assertThat(noteAt(name).words).hasSize(2);
    }
    Verification result = cluster.at("b").verify().join();
    assertThat(result.agree()).isFalse();
    assertThat(result.outvoted()).isEmpty();
  }

  @Test
  void aFieldThatTheCodecDropsIsLostAlikeOnReplicasThatRestartAndThoseThatDoNot()
      throws IOException {
    noteAt("c");
    cluster.stop("c");
    cluster.start("c");
    assertThat(noteAt("a")).isEqualTo(noteAt("c")).isEqualTo(new Note(List.of("first"), ""));
    assertThat(cluster.at("a").submit("second").join()).isEmpty();
  }

  @Test
  void aCallerCannotChangeTheStateThroughWhatItHasRead() {
    noteAt("c").words.add("scribble");
    assertThat(noteAt("c").words).containsExactly("first");
    assertThat(cluster.at("a").verify().join().agree()).isTrue();
  }

  @Test
  void aReplicaWhoseEditedValueACallerChangedIsRebuilt() {
    // A large value that is edited stays an object.
    cluster.at("a").submit(EDIT).join();
    Verification before = cluster.at("a").verify().join();
    assertThat(before.agree()).isTrue();
    assertThat(before.digests()).containsOnlyKeys("a", "b", "c");

    noteAt("c").words.add("scribble");
    awaitRebuildOfC();
    assertThat(noteAt("c").words).containsExactly("first", EDIT);
    assertThat(cluster.directory("c").resolve("set-aside").resolve("checkpoint")).exists();
    assertThat(cluster.at("c").verify().join()).isEqualTo(before);
    assertThat(cluster.at("a").status().diverged()).isFalse();
  }

  @Test
  void aMemberThatIsDownIsNamedAsUnheard() {
    cluster.stop("c");
    cluster.awaitVoters("a", "a", "b");
    Verification result = cluster.at("a").verify().join();
    assertThat(result.agree()).isTrue();
    assertThat(result.unheard()).containsExactly("c");
  }

  @Test
  void aReplicaThatDiffersAgainAtOnceIsNotRebuiltForEver() throws IOException {
    cluster.stop("c");
    cluster.programs = name -> program(true);
    cluster.start("c").ready().join();
    cluster.awaitVoters("a", "a", "b", "c");
    cluster.at("a").submit(EDIT).join();
    awaitRebuildOfC();
    assertThat(cluster.at("a").verify().join().outvoted()).containsExactly("c");
    for (String name : cluster.members.keySet()) {
      Replicas.until(() -> cluster.at(name).status().diverged());
    }
    assertThat(noteAt("c").words).containsExactly("first", EDIT);
    assertThat(cluster.at("c").status().epoch()).isEqualTo(1);
  }

  private void awaitRebuildOfC() {
    assertThat(cluster.at("a").verify().join().outvoted()).containsExactly("c");
    Replicas.until(
        () -> cluster.at("c").status().epoch() > 0 && cluster.at("c").status().serving());
    cluster.awaitVoters("a", "a", "b", "c");
  }
}
