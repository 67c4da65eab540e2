package dev.curia.examples;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import java.io.IOException;
import java.nio.file.Path;

/** Moves money between accounts, exactly once. Arguments: NAME MEMBERS DIRECTORY. */
public final class Bank implements StateMachine<Bank.Transfer, Long, Long> {
  /** A command on two keys. */
  public record Transfer(String from, String to, long cents) {}

  @Override
  public Keys keys(Transfer transfer) {
    return Keys.writing(transfer.from(), transfer.to());
  }

  @Override
  public Long apply(Transfer transfer, State<Long> state) {
    state.put(transfer.from(), state.getOrDefault(transfer.from(), 0L) - transfer.cents());
    state.put(transfer.to(), state.getOrDefault(transfer.to(), 0L) + transfer.cents());
    return state.getOrDefault(transfer.from(), 0L);
  }

  public static void main(String[] args) throws IOException {
    var builder = Replica.builder(new Bank()).codecs(Transfer.class, Long.class, Long.class);
    try (var replica = builder.cluster(args[0], args[1]).open(Path.of(args[2]))) {
      var rent = new Transfer("tenant", "landlord", 900);
      replica.submit("payments", 1, rent).join();
      replica.submit("payments", 1, rent).join(); // A retry gets the first result.
      Keys both = Keys.reading("tenant", "landlord");
      long total =
          replica
              .read(
                  both,
                  state -> state.getOrDefault("tenant", 0L) + state.getOrDefault("landlord", 0L))
              .join();
      long balance = replica.read("landlord", state -> state.getOrDefault("landlord", 0L)).join();
      System.out.println(balance + " " + total);
    }
  }
}
