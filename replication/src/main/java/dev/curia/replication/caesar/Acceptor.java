package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.BrokenInvariantException;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import org.jspecify.annotations.Nullable;

/** Answers the ballots of any replica, this one included, and learns their decisions. */
final class Acceptor {
  private final Quorums quorums;
  private final Ledger ledger;
  private final Effects effects;

  Acceptor(Quorums quorums, Ledger ledger, Effects effects) {
    this.quorums = quorums;
    this.ledger = ledger;
    this.effects = effects;
  }

  /** The record of the id if the ballot may go on. Otherwise the sender is told why not. */
  @Nullable Command admit(int from, long id, long ballot) {
    if (ledger.commands.isForgotten(id)) {
      effects.reached(Branch.ASKED_FORGOTTEN);
      // A late first ballot is no sign that its sender is stuck and needs the checkpoint.
      if (ballot > 0) {
        effects.send(from, new Message.Forgotten(ledger.commands.horizon()));
      }
      return null;
    }
    Command command = ledger.commands.get(id);
    if (command.decision != null) {
      // A held decision goes to everyone when it is released.
      if (!command.held) {
        Body body = ballot == 0 ? null : bodyToRun(command);
        effects.send(from, new Message.Stable(id, command.decision, body));
      }
      return null;
    }
    if (ballot < command.promised) {
      effects.reached(Branch.NACKED);
      effects.send(from, new Message.Nack(id, command.promised));
      return null;
    }
    return command;
  }

  static @Nullable Body bodyToRun(Command decided) {
    return decided.decision().isNoop() ? null : decided.body;
  }

  /** Action Accept. It never waits or rejects. */
  void onAccept(int from, Command command, Message.Accept accept) {
    boolean noop = accept.time() == Times.NOOP;
    if (!noop && !ledger.see(command, accept.body())) {
      effects.reached(Branch.BODY_MISSING);
      return;
    }
    ledger.write(new Entry.Accepted(command.id, accept.ballot(), accept.time()));
    if (accept.ballot() == 0) {
      command.permit = command.permit.union(accept.deps());
    }
    Deps deps = noop ? Deps.EMPTY : ledger.index.localDeps(command, accept.time());
    effects.sendAfterSync(from, new Message.Accepted(command.id, accept.ballot(), deps));
  }

  /** Action Promise. */
  void onPrepare(int from, Command command, long ballot) {
    // A promise may carry a large body, and a stalled disk would gather one for each repeat.
    if (command.promising == ballot) {
      return;
    }
    command.promising = ballot;
    ledger.write(new Entry.Promised(command.id, ballot));
    boolean mayRun = command.votedPending() || command.acceptedTime >= 0;
    effects.sendAfterSync(
        from,
        new Message.Promise(
            command.id,
            ballot,
            command.acceptedBallot,
            command.acceptedTime,
            command.votedPending(),
            mayRun ? command.body : null));
    effects.afterSync(
        () -> command.promising = command.promising == ballot ? 0 : command.promising);
  }

  /** Action Learn. A decision is learned whatever was promised. */
  void onStable(Message.Stable stable) {
    if (ledger.commands.isForgotten(stable.id())) {
      return;
    }
    Command command = ledger.commands.get(stable.id());
    Decision decision = stable.decision();
    if (command.decision != null) {
      if (command.time() != decision.time()) {
        throw new BrokenInvariantException(
            "Agreement", command.id, command.decision + " and " + decision);
      }
    } else if (decision.isNoop() || ledger.see(command, stable.body())) {
      learn(command, decision);
    } else {
      effects.reached(Branch.BODY_MISSING);
    }
  }

  void learn(Command command, Decision decision) {
    ledger.write(new Entry.Learned(command.id, decision));
    if (Ids.proposer(command.id) == quorums.self()) {
      effects.decided(command.id, decision, pathOf(command, decision));
    }
  }

  static Branch pathOf(Command command, Decision decision) {
    if (decision.ballot() > 0) {
      return Branch.RECOVERED;
    }
    return decision.time() == command.body().t0() ? Branch.SLOW : Branch.RETRIED;
  }
}
