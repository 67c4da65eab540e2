package dev.curia.etcd.machine;

import static java.nio.file.StandardOpenOption.CREATE;

import dev.curia.etcd.proto.Compare;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Meter;
import dev.curia.etcd.store.Span;
import java.util.Arrays;

/** The comparisons of a transaction. */
final class Conditions {
  private Conditions() {}

  /**
   * Whether it holds for every key in its range. With none, all numbers count as 0, and a value
   * fails.
   */
  static boolean holds(Compare compare, History history, Meter meter) {
    byte[] value = compare.getValue().toByteArray();
    boolean[] all = {
      compare.getTarget() != Compare.Target.VALUE
          && accepts(compare, Long.compare(0, operand(compare)))
    };
    history.scan(
        Span.of(compare.getKey(), compare.getRangeEnd()),
        history.revision(),
        meter,
        change -> {
          meter.compare(value.length);
          all[0] =
              accepts(
                  compare,
                  switch (compare.getTarget()) {
                    case VERSION -> Long.compare(change.version, operand(compare));
                    case CREATE -> Long.compare(change.created, operand(compare));
                    case MOD -> Long.compare(change.revision, operand(compare));
                    case LEASE -> Long.compare(change.lease, operand(compare));
                    case VALUE -> Arrays.compareUnsigned(change.value, value);
                    case UNRECOGNIZED -> 0;
                  });
          return all[0];
        });
    return all[0];
  }

  private static long operand(Compare compare) {
    return switch (compare.getTarget()) {
      case VERSION -> compare.getVersion();
      case CREATE -> compare.getCreateRevision();
      case MOD -> compare.getModRevision();
      case LEASE -> compare.getLease();
      case VALUE, UNRECOGNIZED -> 0;
    };
  }

  private static boolean accepts(Compare compare, int sign) {
    return switch (compare.getResult()) {
      case EQUAL -> sign == 0;
      case NOT_EQUAL -> sign != 0;
      case GREATER -> sign > 0;
      case LESS -> sign < 0;
      case UNRECOGNIZED -> true;
    };
  }
}
