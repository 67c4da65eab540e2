package dev.curia.verification.simulator;

import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;

/** The round that a message belongs to, by which schedulers and scripts aim. */
record Round(Kind kind, long id, long ballot) {
  enum Kind {
    OPENING,
    OFFER,
    DECISION,
    ANSWER
  }

  static Round of(Message message) {
    if (message instanceof Message.Propose m) {
      return new Round(Kind.OPENING, m.id(), 0);
    } else if (message instanceof Message.Prepare m) {
      return new Round(Kind.OPENING, m.id(), m.ballot());
    } else if (message instanceof Message.Read m) {
      return new Round(Kind.OPENING, m.number(), 0);
    } else if (message instanceof Message.Accept m) {
      return new Round(Kind.OFFER, m.id(), m.ballot());
    } else if (message instanceof Message.Stable m) {
      return new Round(Kind.DECISION, m.id(), m.decision().ballot());
    } else if (message instanceof Message.Vote m) {
      return new Round(Kind.ANSWER, m.id(), 0);
    } else if (message instanceof Message.Accepted m) {
      return new Round(Kind.ANSWER, m.id(), m.ballot());
    } else if (message instanceof Message.Promise m) {
      return new Round(Kind.ANSWER, m.id(), m.ballot());
    }
    return new Round(Kind.ANSWER, Ids.NONE, 0);
  }
}
