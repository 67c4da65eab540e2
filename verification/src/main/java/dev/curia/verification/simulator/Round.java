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
    switch (message) {
      case Message.Propose m -> {
        return new Round(Kind.OPENING, m.id(), 0);
      }
      case Message.Prepare m -> {
        return new Round(Kind.OPENING, m.id(), m.ballot());
      }
      case Message.Read m -> {
        return new Round(Kind.OPENING, m.number(), 0);
      }
      case Message.Accept m -> {
        return new Round(Kind.OFFER, m.id(), m.ballot());
      }
      case Message.Stable m -> {
        return new Round(Kind.DECISION, m.id(), m.decision().ballot());
      }
      case Message.Vote m -> {
        return new Round(Kind.ANSWER, m.id(), 0);
      }
      case Message.Accepted m -> {
        return new Round(Kind.ANSWER, m.id(), m.ballot());
      }
      case Message.Promise m -> {
        return new Round(Kind.ANSWER, m.id(), m.ballot());
      }
      default -> {}
    }
    return new Round(Kind.ANSWER, Ids.NONE, 0);
  }
}
