package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;

/** Runs the accept round of this replica's ballots: phases 2 and 3, and the end of a recovery. */
final class AcceptRounds {
  private final Quorums quorums;
  private final Ledger ledger;
  private final Acceptor acceptor;
  private final Effects effects;

  AcceptRounds(Quorums quorums, Ledger ledger, Acceptor acceptor, Effects effects) {
    this.quorums = quorums;
    this.ledger = ledger;
    this.acceptor = acceptor;
    this.effects = effects;
  }

  void offer(Command command, Ballot ballot, long time) {
    ballot.offeredTime = time;
    Body body = time == Times.NOOP ? null : ballot.body;
    Message.Accept accept = new Message.Accept(command.id, ballot.number, time, ballot.deps, body);
    ballot.offer = accept;
    quorums.sendToOthers(effects, accept);
    acceptor.onAccept(quorums.self(), command, accept);
  }

  /** Action Decide. A majority has the value on disk, so the decision is not held. */
  void onAccepted(int from, Message.Accepted accepted) {
    Command command = ledger.commands.find(accepted.id());
    Ballot ballot = command == null || command.decision != null ? null : command.ballot;
    if (command == null || ballot == null || ballot.number != accepted.ballot()) {
      return;
    }
    ballot.deps = ballot.deps.union(accepted.deps());
    ballot.acceptors |= 1 << from;
    if (ballot.hasOffered() && quorums.isMajority(ballot.acceptors)) {
      Decision decision = new Decision(ballot.number, ballot.offeredTime, ballot.deps);
      effects.reached(Acceptor.pathOf(command, decision));
      quorums.sendToOthers(effects, new Message.Stable(command.id, decision, null));
      acceptor.learn(command, decision);
    }
  }
}
