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
    switch (command) {
      case Add add -> set(state, id, Job.WAITING, add.atMicros());
      case Offer _ -> set(state, id, Job.OFFERED, state.latestMicros() + LEASE_MICROS);
      case Claim _ -> {
        if (state.get(id) != Job.OFFERED) {
          return false;
        }
        set(state, id, Job.LEASED, state.latestMicros() + LEASE_MICROS);
      }
      case Finish _ -> {
        state.remove(id);
        state.cancel(id);
      }
    }
    return true;
  }

  /** If no worker takes a job, or its worker dies, the timer offers it again. */
  private static void set(State<Job> state, String id, Job job, long untilMicros) {
    state.put(id, job);
    state.schedule(id, untilMicros, new Offer(id));
  }

  /** Describes a replica that is also a worker. */
  public static Replica.Builder<Command, Job, Boolean> worker(Consumer<String> work) {
    return Replica.builder(new Scheduler())
        .codecs(Command.class, Job.class, Boolean.class)
        .listener((replica, change) -> {
          String id = change.key().toString();
          if (change.value() == Job.OFFERED && replica.submit(new Claim(id)).join()) {
            work.accept(id);
            replica.submit(new Finish(id)).join();
          }
        });
  }
}
