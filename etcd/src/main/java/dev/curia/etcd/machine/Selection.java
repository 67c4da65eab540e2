package dev.curia.etcd.machine;

import static java.nio.file.StandardOpenOption.CREATE;

import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.proto.Header;
import dev.curia.etcd.proto.RangeRequest;
import dev.curia.etcd.proto.RangeResponse;
import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Meter;
import dev.curia.etcd.store.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * The keys that a Range finds.
 *
 * @param more whether its limit has left some out
 * @param count the keys in the whole range, whatever the limit and the filters
 */
public record Selection(List<Change> found, boolean more, long count) {
  /** About the comparisons that sorting takes for each key. */
  private static final int SORT_VISITS = 4;

  public static Selection of(RangeRequest request, History history, Meter meter) {
    long at = request.getRevision() > 0 ? request.getRevision() : history.revision();
    Refusal.FUTURE_REVISION.when(at > history.revision());
    Refusal.COMPACTED.when(at < history.compacted());
    Span span = Span.of(request.getKey(), request.getRangeEnd());
    if (request.getCountOnly()) {
      return new Selection(List.of(), false, history.count(span, at, meter));
    }
    long limit = request.getLimit() > 0 ? request.getLimit() : Long.MAX_VALUE;
    boolean needsAll =
        isFiltered(request)
            || (request.getSortOrder() != RangeRequest.SortOrder.NONE && !isInKeyOrder(request));
    List<Change> found = new ArrayList<>();
    history.scan(
        span, at, meter, change -> found.add(change) && (needsAll || found.size() <= limit));
    long count = needsAll || found.size() <= limit ? found.size() : history.count(span, at, meter);
    if (isFiltered(request)) {
      found.removeIf(change -> !passes(request, change));
    }
    if (!isInKeyOrder(request)) {
      sort(found, request, meter);
    }
    List<Change> page = found.size() > limit ? found.subList(0, (int) limit) : found;
    for (Change change : page) {
      meter.reply(change.key().length + (request.getKeysOnly() ? 0L : change.value.length));
    }
    return new Selection(page, found.size() > limit, count);
  }

  private static boolean isInKeyOrder(RangeRequest request) {
    return request.getSortTarget() == RangeRequest.SortTarget.KEY
        && request.getSortOrder() != RangeRequest.SortOrder.DESCEND;
  }

  private static boolean isFiltered(RangeRequest request) {
    return (request.getMinModRevision()
            | request.getMaxModRevision()
            | request.getMinCreateRevision()
            | request.getMaxCreateRevision())
        != 0;
  }

  private static boolean passes(RangeRequest request, Change change) {
    return isWithin(change.revision, request.getMinModRevision(), request.getMaxModRevision())
        && isWithin(change.created, request.getMinCreateRevision(), request.getMaxCreateRevision());
  }

  private static boolean isWithin(long revision, long least, long most) {
    return revision >= least && (most == 0 || revision <= most);
  }

  /** Keys that tie stay in their own order. */
  private static void sort(List<Change> found, RangeRequest request, Meter meter) {
    Comparator<Change> rising =
        switch (request.getSortTarget()) {
          case VERSION -> Comparator.comparingLong(change -> change.version);
          case CREATE -> Comparator.comparingLong(change -> change.created);
          case MOD -> Comparator.comparingLong(change -> change.revision);
          case VALUE -> Comparator.comparing(change -> change.value, Arrays::compareUnsigned);
          case KEY, UNRECOGNIZED -> Comparator.comparing(Change::key, Arrays::compareUnsigned);
        };
    boolean byValue = request.getSortTarget() == RangeRequest.SortTarget.VALUE;
    for (Change change : found) {
      meter.visit(SORT_VISITS);
      meter.compare(SORT_VISITS * (byValue ? change.value : change.key()).length);
    }
    Comparator<Change> order =
        request.getSortOrder() == RangeRequest.SortOrder.DESCEND ? rising.reversed() : rising;
    found.sort((first, second) -> {
      meter.pulse(1);
      return order.compare(first, second);
    });
  }

  RangeResponse toMessage(RangeRequest request, Header header) {
    RangeResponse.Builder response =
        RangeResponse.newBuilder().setHeader(header).setMore(more).setCount(count);
    found.forEach(change -> response.addKvs(change.toMessage(!request.getKeysOnly())));
    return response.build();
  }
}
