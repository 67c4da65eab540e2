package dev.curia.replication.node;

import dev.curia.replication.machine.Status;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The parts of a node that outlive its epochs, wired together. */
final class Parts<C, V, R> {
  final Context context;
  final Program<C, V, R> program;
  final Journal journal;
  final Outbox outbox;
  final Peers peers;
  final Answers answers;
  final Applier<C, V, R> applier;
  final Proposals<R> proposals;
  final Queries<V> queries;
  final Checkpoints<V> checkpoints;

  Parts(Context context, Program<C, V, R> program) throws IOException {
    this.context = context;
    this.program = program;
    journal = new Journal(context);
    outbox = new Outbox(context);
    peers = new Peers(context);
    answers = new Answers(context);
    applier = new Applier<>(program, answers);
    proposals = new Proposals<>(context, answers);
    queries = new Queries<>(context, applier, answers);
    checkpoints = new Checkpoints<>(context, journal, applier, proposals, answers);
  }

  Status.Figures figures(@Nullable EpochRun run) {
    long counted = program.machine().dataBytes();
    return new Status.Figures(
        run == null ? 0 : run.caesar.backlog(),
        applier.image().values().size(),
        counted > 0 ? counted : checkpoints.durableBytes(),
        proposals.decisions());
  }
}
