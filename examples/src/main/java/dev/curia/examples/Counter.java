package dev.curia.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Scanner;

/** Counts the words typed into any of its processes. Arguments: NAME MEMBERS DIRECTORY. */
public final class Counter implements StateMachine<String, Long, Long> {
  @Override
  public Keys keys(String word) {
    return Keys.writing(word);
  }

  @Override
  public Long apply(String word, State<Long> state) {
    long count = state.getOrDefault(word, 0L) + 1;
    state.put(word, count);
    return count;
  }

  public static void main(String[] args) throws IOException {
    var builder = Replica.builder(new Counter()).codecs(Codec.STRING, Codec.LONG, Codec.LONG);
    try (var replica = builder.cluster(args[0], args[1]).open(Path.of(args[2]))) {
      new Scanner(System.in, UTF_8)
          .forEachRemaining(word -> System.out.println(word + " " + replica.submit(word).join()));
    }
  }
}
