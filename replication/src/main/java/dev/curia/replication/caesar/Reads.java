package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Footprint;
import dev.curia.replication.caesar.model.Message;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Quorum reads. A majority names every write that may have been acknowledged, and the reader waits
 * until those have run here.
 */
final class Reads {
  private final Quorums quorums;
  private final Ledger ledger;
  private final Effects effects;
  private final Conditions conditions;
  private final Timing timing;
  private final Map<Long, Round> rounds = new LinkedHashMap<>();
  private long nextNumber;

  private static final class Round {
    private final Message.Read question;
    private Deps deps = Deps.EMPTY;
    private int answered;
    private long askedAtMicros;
    private boolean waited;

    private Round(Message.Read question) {
      this.question = question;
    }
  }

  /** The first number is random, so that an answer to an earlier incarnation never counts. */
  Reads(
      Quorums quorums,
      Ledger ledger,
      Effects effects,
      Conditions conditions,
      Timing timing,
      long firstNumber) {
    this.quorums = quorums;
    this.ledger = ledger;
    this.effects = effects;
    this.conditions = conditions;
    this.timing = timing;
    this.nextNumber = firstNumber;
  }

  long start(Footprint footprint) {
    Round round = new Round(new Message.Read(nextNumber++, footprint));
    rounds.put(round.question.number(), round);
    ask(round);
    onReadOk(quorums.self(), answer(round.question));
    return round.question.number();
  }

  void cancel(long number) {
    rounds.remove(number);
  }

  Message.ReadOk answer(Message.Read read) {
    return new Message.ReadOk(read.number(), ledger.index.writersOf(read.footprint()));
  }

  void onReadOk(int from, Message.ReadOk answer) {
    Round round = rounds.get(answer.number());
    if (round != null && !quorums.isMajority(round.answered)) {
      round.answered |= 1 << from;
      round.deps = round.deps.union(answer.deps());
      ledger.commands.noteUsed(answer.deps());
    }
  }

  /** Removes a read that may now be answered from this replica's state, and gives its number. */
  @Nullable Long nextReadable() {
    for (Iterator<Round> all = rounds.values().iterator(); all.hasNext(); ) {
      Round round = all.next();
      if (quorums.isMajority(round.answered)) {
        if (ledger.order.isReadable(round.deps, round.question.footprint())) {
          all.remove();
          return round.question.number();
        } else if (!round.waited) {
          round.waited = true;
          effects.reached(Branch.READ_WAITED);
        }
      }
    }
    return null;
  }

  void tick() {
    long longAgo = conditions.nowMicros() - timing.recoveryMicros();
    for (Round round : rounds.values()) {
      if (!quorums.isMajority(round.answered) && round.askedAtMicros <= longAgo) {
        ask(round);
      }
    }
  }

  private void ask(Round round) {
    round.askedAtMicros = conditions.nowMicros();
    quorums.sendToOthers(effects, round.question);
  }
}
