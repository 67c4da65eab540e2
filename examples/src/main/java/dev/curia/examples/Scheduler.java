package dev.curia.examples;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import java.util.function.Consumer;

/** Has each job done at its time by one worker, or by another if that one's lease ends first. */
public final class Scheduler implements StateMachine<Scheduler.Command, Scheduler.Job, Boolean> {
  private static final long LEASE_MICROS = 10_000_000;

  /** Each concerns one job. */
  public sealed interface Command {
    String id();
  }

  public record Add(String id, long atMicros) implements Command {}

  record Offer(String id) implements Command {}

  record Claim(String id) implements Command {}

  record Finish(String id) implements Command {}

  /** What is stored under a job's id until it is done. */
  public enum Job {
    WAITING,
    OFFERED,
    LEASED
  }

  @Override
  public Keys keys(Command command) {
    return Keys.writing(command.id());
  }

  @Override
  public Boolean apply(Command command, State<Job> state) {
    String id = command.id();
    if (command instanceof Add add) {
      state.put(id, Job.WAITING);
      state.schedule(id, add.atMicros(), new Offer(id));
    } else if (command instanceof Finish) {
      state.remove(id);
      state.cancel(id);
    } else if (command instanceof Offer || state.get(id) == Job.OFFERED) {
      state.put(id, command instanceof Offer ? Job.OFFERED : Job.LEASED);
      // If no worker takes the job, or its worker dies, it is offered again.
      state.schedule(id, state.latestMicros() + LEASE_MICROS, new Offer(id));
    } else {
      return false;
    }
    return true;
  }

  /** Describes a replica that is also a worker. */
  public static Replica.Builder<Command, Job, Boolean> worker(Consumer<String> work) {
    return Replica.builder(new Scheduler())
        .codecs(Command.class, Job.class, Boolean.class)
        .listener(
            (replica, change) -> {
              String id = change.key().toString();
              if (change.value() == Job.OFFERED && replica.submit(new Claim(id)).join()) {
                work.accept(id);
                replica.submit(new Finish(id)).join();
              }
            });
  }
}
