package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Body;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Decision;
import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.Ids;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.caesar.model.Times;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Fetches the decisions that a peer has and this replica missed, and answers such requests. */
final class CatchUp {
  private static final int IDS_PER_PROPOSER = 512;
  private static final int ANSWER_BYTES = 4 << 20;
  private static final int MAX_DOUBLINGS = 2;
  private static final int NOBODY = -1;

  private final Quorums quorums;
  private final Ledger ledger;
  private final Acceptor acceptor;
  private final Effects effects;
  private final Conditions conditions;
  private final Timing timing;

  /** What each peer last said it had decided. */
  private final Deps[] decidedAt;

  /** What peers had decided a transit time ago, and so is not merely on its way. */
  private Deps overdue = Deps.EMPTY;

  private Deps soonOverdue = Deps.EMPTY;
  private long sampledMicros;
  private int source;
  private int asked = NOBODY;
  private long firstAsked;
  private long askedMicros;
  private boolean wasFruitless;
  private int timeouts;

  CatchUp(
      Quorums quorums,
      Ledger ledger,
      Acceptor acceptor,
      Effects effects,
      Conditions conditions,
      Timing timing) {
    this.quorums = quorums;
    this.ledger = ledger;
    this.acceptor = acceptor;
    this.effects = effects;
    this.conditions = conditions;
    this.timing = timing;
    this.decidedAt = new Deps[quorums.size()];
    Arrays.fill(decidedAt, Deps.EMPTY);
  }

  void onProgress(int from, Message.Progress progress) {
    ledger.commands.noteUsed(progress.known());
    decidedAt[from] = progress.stable();
  }

  /** The seqs of the proposer below this need no recovery, since a live peer can tell them. */
  long fetchableEnd(int proposer) {
    long end = 0;
    for (int peer = 0; peer < decidedAt.length; peer++) {
      if (decidedAt[peer].end(proposer) > end && !conditions.suspected(peer)) {
        end = decidedAt[peer].end(proposer);
      }
    }
    return end;
  }

  /** Whether no peer that is heard may still have to fetch any of these. */
  boolean isSettledByLivePeers(Deps ids) {
    for (int peer = 0; peer < decidedAt.length; peer++) {
      if (peer != quorums.self() && !conditions.suspected(peer) && !decidedAt[peer].covers(ids)) {
        return false;
      }
    }
    return true;
  }

  Deps decidedByPeers() {
    return Arrays.stream(decidedAt).reduce(Deps.EMPTY, Deps::union);
  }

  void tick() {
    long now = conditions.nowMicros();
    if (now - sampledMicros >= timing.transitMicros()) {
      overdue = soonOverdue;
      soonOverdue = soonOverdue.union(decidedByPeers());
      sampledMicros = now;
    }
    if (now - askedMicros >= waitMicros() || (asked != NOBODY && conditions.suspected(asked))) {
      timeouts = asked == NOBODY ? 0 : Math.min(timeouts + 1, MAX_DOUBLINGS);
      source++;
      ask();
    }
  }

  private long waitMicros() {
    if (asked != NOBODY) {
      return timing.patienceMicros() << timeouts;
    }
    return wasFruitless ? timing.transitMicros() : 0;
  }

  /** Goes straight on if the answer helped. Otherwise the timer tries another peer. */
  void onFetched(int from) {
    if (from == asked) {
      asked = NOBODY;
      timeouts = 0;
      if (ledger.commands.settled.holds(firstAsked)) {
        ask();
      } else {
        askedMicros = conditions.nowMicros();
        wasFruitless = true;
      }
    }
  }

  private void ask() {
    asked = NOBODY;
    wasFruitless = false;
    if (ledger.commands.settled.toDeps().covers(overdue)) {
      return;
    }
    for (int tried = 0; tried < decidedAt.length; tried++, source++) {
      source %= decidedAt.length;
      List<Long> ids = missingFrom(source);
      if (!ids.isEmpty()) {
        asked = source;
        firstAsked = ids.get(0);
        askedMicros = conditions.nowMicros();
        effects.reached(Branch.FETCHED);
        effects.send(source, new Message.Fetch(ids));
        return;
      }
    }
  }

  /** Takes the proposers in turn, so that an answer cut short still lets something run. */
  private List<Long> missingFrom(int peer) {
    List<Long> ids = new ArrayList<>(0);
    if (peer == quorums.self() || conditions.suspected(peer)) {
      return ids;
    }
    Deps first = ledger.commands.settled.toDeps();
    boolean more = true;
    for (int step = 0; more && step < IDS_PER_PROPOSER; step++) {
      more = false;
      for (int proposer = 0; proposer < decidedAt.length; proposer++) {
        long id = Ids.of(proposer, first.end(proposer) + step);
        if (overdue.contains(id) && decidedAt[peer].contains(id)) {
          more = true;
          if (!ledger.commands.settled.holds(id)) {
            ids.add(id);
          }
        }
      }
    }
    return ids;
  }

  List<Message> answer(Message.Fetch fetch) {
    List<Message> answer = new ArrayList<>();
    long bytes = 0;
    for (int i = 0; i < fetch.ids().size() && bytes < ANSWER_BYTES; i++) {
      long id = fetch.ids().get(i);
      if (ledger.commands.isForgotten(id)) {
        effects.reached(Branch.ASKED_FORGOTTEN);
        answer.add(new Message.Forgotten(ledger.commands.horizon()));
        break;
      }
      Command command = ledger.commands.find(id);
      if (command != null && command.isSettled()) {
        Body body = Acceptor.bodyToRun(command);
        bytes += body == null ? 0 : body.payload().size();
        answer.add(new Message.Stable(id, command.decision(), body));
      }
    }
    answer.add(new Message.Fetched());
    return answer;
  }

  /**
   * Once the peer's barrier has run here, so has all that runs below it. Its other ids are NOOPs,
   * and nobody may be left to say so.
   */
  void onForgotten(int from, Horizon horizon) {
    if (horizon.barrier() != Ids.NONE && !ledger.commands.done.holds(horizon.barrier())) {
      effects.behind(from);
      return;
    }
    for (int proposer = 0; proposer < quorums.size(); proposer++) {
      long end = horizon.ids().prefix().end(proposer);
      for (long seq = ledger.commands.done.end(proposer); seq < end; seq++) {
        inferNoop(Ids.of(proposer, seq));
      }
    }
    horizon.ids().forEachExtra(this::inferNoop);
  }

  private void inferNoop(long id) {
    if (!ledger.commands.done.holds(id)) {
      effects.reached(Branch.INFERRED_NOOP);
      // Only a recovery decides NOOP, and its ballot is at least this.
      Decision noop = new Decision(quorums.size(), Times.NOOP, Deps.EMPTY);
      acceptor.onStable(new Message.Stable(id, noop, null));
    }
  }
}
