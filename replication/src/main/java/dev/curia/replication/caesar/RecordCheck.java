package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.BrokenInvariantException;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Times;

/** Checks each change to a command's record against the rules, before it is logged. */
final class RecordCheck {
  private RecordCheck() {}

  static void check(Entry.Change change, Command command) {
    if (change instanceof Entry.Voted vote) {
      require(command.votedTime == Times.NONE, "OneVote", command, change);
      require(command.promised == 0, "KeptPromise", command, change);
      require(vote.time() >= command.body().t0(), "NotBelowFirstTime", command, change);
    } else if (change instanceof Entry.Promised promise) {
      require(promise.ballot() >= command.promised, "KeptPromise", command, change);
    } else if (change instanceof Entry.Accepted accept) {
      boolean repeats =
          command.acceptedTime != Times.NONE && command.acceptedBallot == accept.ballot();
      require(accept.ballot() >= command.promised, "KeptPromise", command, change);
      require(
          !repeats || command.acceptedTime == accept.time(), "OneOfferPerBallot", command, change);
    } else if (change instanceof Entry.Learned learned) {
      Decision decision = learned.decision();
      require(command.decision == null, "Agreement", command, change);
      require(
          decision.isNoop() || decision.time() >= command.body().t0(),
          "NotBelowFirstTime",
          command,
          change);
      // Whatever a later ballot offers is what an earlier one may have decided.
      boolean isLater =
          command.acceptedTime != Times.NONE && command.acceptedBallot > decision.ballot();
      require(
          !isLater || decision.isNoop() || command.acceptedTime == decision.time(),
          "Agreement",
          command,
          change);
    }
  }

  static void checkSameBody(Command command, Body other) {
    Body first = command.body();
    boolean same = first.t0() == other.t0() && first.payload().size() == other.payload().size();
    require(same, "OneBodyPerId", command, "a second body");
  }

  private static void require(boolean holds, String invariant, Command command, Object evidence) {
    if (!holds) {
      throw new BrokenInvariantException(invariant, command.id, evidence.toString());
    }
  }
}
