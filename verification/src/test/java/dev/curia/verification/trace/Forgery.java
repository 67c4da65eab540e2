package dev.curia.verification.trace;

import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Ways to doctor one step of a true trace, so that no correct replica could have taken it. */
@SuppressWarnings("ImmutableEnumChecker") // Its lambdas hold no state.
enum Forgery {
  DECISION_DROPS_ITS_DEPS(
      Action.DECIDE_FAST,
      (step, before) ->
          before.stream()
              .anyMatch(earlier ->
                  is(earlier, Action.PROPOSE, step) && !Deps.EMPTY.equals(earlier.deps())),
      step -> List.of(step.withDeps(Deps.EMPTY))),
  FAST_DECISION_WITH_NO_VOTES(
      Action.PROPOSE,
      (step, before) -> true,
      step ->
          List.of(
              step,
              new Step(
                  Action.DECIDE_FAST, step.replica(), step.id(), 0, step.time(), step.deps()))),
  SECOND_VOTE(Action.VOTE, (step, before) -> true, step -> List.of(step, step)),
  VOTE_LEAVES_BEFORE_ITS_SYNC(
      Action.VOTE,
      (step, before) -> step.deps() != null,
      step ->
          List.of(
              Step.lastSync(step.replica()),
              step,
              new Step(Action.SEND_VOTE, step.replica(), step.id(), 0, step.time(), step.deps()))),
  RECOVERY_INVENTS_A_TIME(
      Action.CHOOSE,
      (step, before) -> step.time() != Times.NOOP,
      step -> List.of(step.withTime(Long.MAX_VALUE))),
  LEARNS_WHAT_NOBODY_DECIDED(
      Action.LEARN,
      (step, before) -> step.time() != Times.NOOP,
      step -> List.of(step.withTime(Times.NOOP))),
  RESTART_FORGETS_ITS_RESERVATION(
      Action.RESTART,
      (step, before) ->
          before.stream()
              .anyMatch(earlier ->
                  earlier.action() == Action.PROPOSE && earlier.replica() == step.replica()),
      step -> List.of(step.withDeps(Deps.EMPTY)));

  private final Action target;
  private final BiPredicate<Step, List<Step>> suits;
  private final Function<Step, List<Step>> replacement;

  Forgery(
      Action target, BiPredicate<Step, List<Step>> suits, Function<Step, List<Step>> replacement) {
    this.target = target;
    this.suits = suits;
    this.replacement = replacement;
  }

  /** The trace up to its first suitable step, and then the forgery. Only the last step is wrong. */
  Optional<Trace> of(Trace trace) {
    for (int index = 0; index < trace.steps().size(); index++) {
      Step step = trace.steps().get(index);
      List<Step> before = trace.steps().subList(0, index);
      if (step.action() == target && suits.test(step, before)) {
        List<Step> steps = new ArrayList<>(before);
        steps.addAll(replacement.apply(step));
        return Optional.of(
            new Trace(this + " in " + trace.name(), trace.size(), steps, trace.footprints()));
      }
    }
    return Optional.empty();
  }

  private static boolean is(Step step, Action action, Step sameCommand) {
    return step.action() == action && step.id() == sameCommand.id();
  }
}
