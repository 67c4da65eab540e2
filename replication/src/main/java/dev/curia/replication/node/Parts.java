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
  final ClusterClock clock;
  final WitnessWatch witness;
  final SecondCluster secondCluster;
  final Answers answers;
  final Applier<C, V, R> applier;
  final Proposals<R> proposals;
  final Queries<V> queries;
  final Checkpoints checkpoints;
  final Share share;
  final StopImage<V> stopImage;
  final Audits audits;

  Parts(Context context, Program<C, V, R> program) throws IOException {
    this.context = context;
    this.program = program;
    journal = new Journal(context);
    outbox = new Outbox(context, journal);
    peers = new Peers(context);
    clock = new ClusterClock(context, peers);
    witness = new WitnessWatch(context);
    secondCluster = new SecondCluster(context, peers, witness);
    answers = new Answers(context);
    applier = new Applier<>(context, program, answers);
    share = new Share(context, peers, applier.quota);
    proposals = new Proposals<>(context, answers, share);
    queries = new Queries<>(context, applier, answers);
    checkpoints = new Checkpoints(context, journal, applier, proposals, answers);
    stopImage = new StopImage<>(context, applier, checkpoints);
    audits = new Audits(context, applier, proposals, peers, answers);
  }

  Status.Figures figures(@Nullable EpochRun run) {
    long counted = program.machine().dataBytes();
    return new Status.Figures(
        run == null ? 0 : run.caesar.backlog(),
        applier.image().values().size(),
        counted > 0 ? counted : applier.quota.usedBytes(),
        proposals.decisions());
  }
}
