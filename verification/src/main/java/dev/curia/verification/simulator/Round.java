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
    return switch (message) {
      case Message.Propose m -> new Round(Kind.OPENING, m.id(), 0);
      case Message.Prepare m -> new Round(Kind.OPENING, m.id(), m.ballot());
      case Message.Read m -> new Round(Kind.OPENING, m.number(), 0);
      case Message.Accept m -> new Round(Kind.OFFER, m.id(), m.ballot());
      case Message.Stable m -> new Round(Kind.DECISION, m.id(), m.decision().ballot());
      case Message.Vote m -> new Round(Kind.ANSWER, m.id(), 0);
      case Message.Accepted m -> new Round(Kind.ANSWER, m.id(), m.ballot());
      case Message.Promise m -> new Round(Kind.ANSWER, m.id(), m.ballot());
      default -> new Round(Kind.ANSWER, Ids.NONE, 0);
    };
  }
}
