package dev.curia.diskpaxos.layout;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * One process's knowledge of a register's doors, and its choice of the next seat to claim. The
 * chart may be out of date, since a claim checks the door again.
 */
final class SeatChart {
  static final int NO_SEAT = -1;

  private final SeatRules rules;
  private final RandomGenerator random;
  private final Mark[] marks;
  private final long[] firstSeenNanos;
  private int ownSeat = NO_SEAT;
  private Mark ownMark = Mark.UNUSED;

  SeatChart(SeatRules rules, RandomGenerator random) {
    this.rules = rules;
    this.random = random;
    this.marks = new Mark[rules.seats()];
    this.firstSeenNanos = new long[rules.seats()];
    Arrays.fill(marks, Mark.UNUSED);
  }

  Mark mark(int seat) {
    return marks[seat];
  }

  /** Notes a door; {@code nowNanos} must be no earlier than the end of the read or write. */
  void saw(int seat, Mark mark, long nowNanos) {
    if (!mark.isSame(marks[seat])) {
      marks[seat] = mark;
      firstSeenNanos[seat] = nowNanos;
    }
  }

  /** Notes a seat that this process won and has left, with none of its writes in flight. */
  void left(int seat, Mark mark) {
    ownSeat = seat;
    ownMark = mark;
  }

  long nextSerial() {
    long highest = 0;
    for (Mark mark : marks) {
      highest = Math.max(highest, mark.serial());
    }
    return highest + 1;
  }

  List<Integer> seats(boolean taken) {
    List<Integer> seats = new ArrayList<>();
    for (int seat = 0; seat < marks.length; seat++) {
      if (marks[seat].taken() == taken) {
        seats.add(seat);
      }
    }
    return seats;
  }

  /**
   * Returns to the seat it last used when it can. A race for a seat can leave it taken by nobody,
   * and this way regular users settle on different seats and stop racing.
   */
  int choose(boolean urgent, ClockReading now) {
    if (ownIsUntouched() && ownMark.taken()) {
      return ownSeat;
    }
    List<Integer> free = seats(false);
    if (free.size() <= (urgent ? 0 : rules.reserved())) {
      return chooseAbandoned(now);
    }
    return ownIsUntouched() ? ownSeat : anyOf(free.stream().limit(rules.choices()).toList());
  }

  /** Returns a taken seat that nobody can still write to. */
  int chooseAbandoned(ClockReading now) {
    if (ownIsUntouched() && ownMark.taken()) {
      return ownSeat;
    }
    List<Integer> taken = seats(true);
    if (taken.size() <= rules.spared()) {
      return NO_SEAT;
    }
    taken.sort(Comparator.comparingLong(seat -> marks[seat].serial()));
    List<Integer> oldest = taken.subList(0, taken.size() - rules.spared());
    return anyOf(oldest.stream().filter(seat -> isAbandoned(seat, now)).toList());
  }

  /**
   * Whoever may own a seat began its claim before the present mark landed, and so is done one watch
   * after that. The mark may be a loser's, and land up to one watch after its own stamp.
   */
  private boolean isAbandoned(int seat, ClockReading now) {
    return now.nanos() - firstSeenNanos[seat] > rules.watchNanos()
        || marks[seat].began().isOlderThan(2 * rules.watchNanos(), now);
  }

  private boolean ownIsUntouched() {
    return ownSeat != NO_SEAT && marks[ownSeat].isSame(ownMark);
  }

  private int anyOf(List<Integer> seats) {
    return seats.isEmpty() ? NO_SEAT : seats.get(random.nextInt(seats.size()));
  }
}
