package dev.curia.replication.caesar;

import dev.curia.replication.caesar.model.Deps;
import dev.curia.replication.caesar.model.Horizon;
import dev.curia.replication.caesar.model.Ids;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The records that are not forgotten, by id. */
final class Commands {
  private static final int PAGE = 128;

  private final int size;
  private final List<List<Command @Nullable []>> pages = new ArrayList<>();
  private final long[] firstPage;
  private final long[] known;
  private Horizon horizon = Horizon.start(0);

  final Prefix seen;
  final Prefix settled;
  final Prefix done;

  Commands(int size) {
    this.size = size;
    this.firstPage = new long[size];
    this.known = new long[size];
    this.seen = new Prefix(command -> command.done || command.body != null);
    this.settled = new Prefix(Command::isSettled);
    this.done = new Prefix(command -> command.done);
    for (int proposer = 0; proposer < size; proposer++) {
      pages.add(new ArrayList<>());
    }
  }

  /** For each proposer, the first seq that lacks a property which a command never loses. */
  final class Prefix {
    private final Predicate<Command> property;
    private final long[] ends = new long[size];

    private Prefix(Predicate<Command> property) {
      this.property = property;
    }

    long end(int proposer) {
      long seq = Math.max(ends[proposer], horizon.ids().prefix().end(proposer));
      while (holds(Ids.of(proposer, seq))) {
        seq++;
      }
      ends[proposer] = seq;
      return seq;
    }

    boolean holds(long id) {
      Command command = find(id);
      return command == null ? isForgotten(id) : property.test(command);
    }

    Deps toDeps() {
      long[] all = new long[size];
      for (int proposer = 0; proposer < size; proposer++) {
        all[proposer] = end(proposer);
      }
      return Deps.of(all);
    }
  }

  Horizon horizon() {
    return horizon;
  }

  boolean isForgotten(long id) {
    return horizon.ids().contains(id);
  }

  /** The first seq of the proposer that is not known to be used. */
  long known(int proposer) {
    return known[proposer];
  }

  Deps known() {
    return Deps.of(known.clone());
  }

  void noteUsed(long id) {
    known[Ids.proposer(id)] = Math.max(known[Ids.proposer(id)], Ids.seq(id) + 1);
  }

  void noteUsed(Deps ids) {
    for (int proposer = 0; proposer < size; proposer++) {
      known[proposer] = Math.max(known[proposer], ids.end(proposer));
    }
  }

  @Nullable Command find(long id) {
    Command[] page = page(id);
    return page == null ? null : page[(int) (Ids.seq(id) % PAGE)];
  }

  /** The record of an id that is not forgotten, made if there is none. */
  Command get(long id) {
    Command command = find(id);
    if (command != null) {
      return command;
    }
    Command[] page = page(id);
    if (page == null) {
      List<Command @Nullable []> list = pages.get(Ids.proposer(id));
      while (list.size() <= pageIndex(id)) {
        list.add(null);
      }
      page = new Command[PAGE];
      list.set((int) pageIndex(id), page);
    }
    command = new Command(id);
    page[(int) (Ids.seq(id) % PAGE)] = command;
    noteUsed(id);
    return command;
  }

  /** Visits every record that is not within the set. */
  void forEachPast(Deps prefix, Consumer<Command> action) {
    for (int proposer = 0; proposer < size; proposer++) {
      List<Command @Nullable []> list = pages.get(proposer);
      long first = Math.max(0, prefix.end(proposer) / PAGE - firstPage[proposer]);
      for (long index = first; index < list.size(); index++) {
        Command[] page = list.get((int) index);
        for (int i = 0; page != null && i < PAGE; i++) {
          if (page[i] != null && !prefix.contains(page[i].id)) {
            action.accept(page[i]);
          }
        }
      }
    }
  }

  /** Drops the records of the horizon's ids, which include all those forgotten before. */
  void forget(Horizon next) {
    horizon = next;
    Deps prefix = next.ids().prefix();
    noteUsed(prefix);
    for (int proposer = 0; proposer < size; proposer++) {
      List<Command @Nullable []> list = pages.get(proposer);
      long end = prefix.end(proposer);
      list.subList(0, (int) Math.min(list.size(), end / PAGE - firstPage[proposer])).clear();
      firstPage[proposer] = end / PAGE;
      for (long seq = end - end % PAGE; seq < end; seq++) {
        drop(Ids.of(proposer, seq));
      }
    }
    next.ids().forEachExtra(this::drop);
  }

  private void drop(long id) {
    noteUsed(id);
    @Nullable Command[] page = page(id);
    if (page != null) {
      page[(int) (Ids.seq(id) % PAGE)] = null;
    }
  }

  private Command @Nullable [] page(long id) {
    List<Command @Nullable []> list = pages.get(Ids.proposer(id));
    long index = pageIndex(id);
    return index >= 0 && index < list.size() ? list.get((int) index) : null;
  }

  private long pageIndex(long id) {
    return Ids.seq(id) / PAGE - firstPage[Ids.proposer(id)];
  }
}
