package dev.curia.verification.trace;

import static java.util.stream.Collectors.joining;

import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Ids;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a trace as TLA+. Times and ids are renumbered in order, since TLC's integers are small.
 */
public final class TraceModule {
  private final Trace trace;
  private final long[] times;

  private TraceModule(Trace trace) {
    this.trace = trace;
    this.times =
        trace.steps().stream()
            .mapToLong(Step::time)
            .filter(time -> time >= 0)
            .sorted()
            .distinct()
            .toArray();
  }

  /** The module Runs, for traces of clusters of one size. */
  public static String of(List<Trace> traces) {
    int size = traces.get(0).size();
    long seqs =
        traces.stream()
            .flatMap(trace -> trace.steps().stream())
            .mapToLong(step -> seqsNamed(step, size))
            .max()
            .orElseThrow();
    return """
    ---- MODULE Runs ----
    EXTENDS Integers, TLC
    N == %d
    Command == 0 .. %d
    Runs == <<
    %s>>
    ====
    """
        .formatted(
            size,
            seqs * size - 1,
            traces.stream().map(trace -> new TraceModule(trace).run()).collect(joining(",\n")));
  }

  private static long seqsNamed(Step step, int size) {
    Deps deps = step.deps() == null ? Deps.EMPTY : step.deps();
    return IntStream.range(0, size).mapToLong(deps.with(step.id())::end).max().orElseThrow();
  }

  private String run() {
    return "\\* %s\n[conflicts |-> %s,\n steps |-> <<\n%s>>]"
        .formatted(
            trace.name(),
            trace.footprints().entrySet().stream()
                .map(command -> id(command.getKey()) + " :> " + conflicts(command.getValue()))
                .collect(joining(" @@ ")),
            trace.steps().stream().map(this::step).collect(joining(",\n")));
  }

  private String conflicts(Footprint footprint) {
    Stream<Long> ids =
        trace.footprints().entrySet().stream()
            .filter(other -> other.getValue().conflictsWith(footprint))
            .map(Map.Entry::getKey);
    return ids.map(id -> Long.toString(id(id))).collect(joining(", ", "{", "}"));
  }

  private String step(Step step) {
    String promise =
        step.action() == Action.SEND_PROMISE
            ? ", acceptedBallot |-> %d, pending |-> %s"
                .formatted(step.acceptedBallot(), step.pending() ? "TRUE" : "FALSE")
            : "";
    return "[action |-> \"%s\", replica |-> %d, id |-> %d, ballot |-> %d, time |-> %d, deps |-> %s%s]"
        .formatted(
            step.action(),
            step.replica(),
            id(step.id()),
            step.ballot(),
            step.time() < 0 ? step.time() : Arrays.binarySearch(times, step.time()),
            vector(step.deps()),
            promise);
  }

  private String vector(@Nullable Deps deps) {
    return deps == null
        ? "<<>>"
        : IntStream.range(0, trace.size())
            .mapToObj(proposer -> Long.toString(deps.end(proposer)))
            .collect(joining(", ", "<<", ">>"));
  }

  private long id(long id) {
    return Ids.seq(id) * trace.size() + Ids.proposer(id);
  }
}
