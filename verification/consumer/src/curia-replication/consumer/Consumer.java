package consumer;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import java.nio.file.Path;

public class Consumer implements StateMachine<String, String, String> {
  @Override
  public Keys keys(String word) {
    return Keys.writing("word");
  }

  @Override
  public String apply(String word, State<String> state) {
    state.put("word", word);
    return word;
  }

  public static void main(String[] args) throws Exception {
    var builder = Replica.builder(new Consumer()).codecs(Codec.STRING, Codec.STRING, Codec.STRING);
    try (var replica = builder.cluster("a", "a=127.0.0.1:0").open(Path.of(args[0]))) {
      replica.submit("works").join();
      System.out.println(replica.read("word", state -> state.getOrDefault("word", "")).join());
    }
  }
}
