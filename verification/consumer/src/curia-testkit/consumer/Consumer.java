package consumer;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import dev.curia.testkit.TestCluster;

public class Consumer implements StateMachine<Consumer.Word, Consumer.Word, String> {
  record Word(String text) {}

  @Override
  public Keys keys(Word word) {
    return Keys.writing("word");
  }

  @Override
  public String apply(Word word, State<Word> state) {
    state.put("word", word);
    return word.text();
  }

  public static void main(String[] args) {
    try (var cluster =
        TestCluster.of(
            1, () -> Replica.builder(new Consumer()).codecs(Word.class, Word.class, String.class))) {
      System.out.println(cluster.anyReplica().submit(new Word("works")).join());
    }
  }
}
