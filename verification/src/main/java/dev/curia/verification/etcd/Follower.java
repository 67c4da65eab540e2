package dev.curia.verification.etcd;

import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.KeyValue;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchEvent;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import dev.curia.etcd.store.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One client's watch, which it resumes at any replica as etcd's client does. */
public final class Follower {
  private final Promises promises;
  private final WatchCreateRequest.Builder request;
  private final List<WatchEvent> heard = new ArrayList<>();

  /** How many events it had when it was first told that it had all up to a revision. */
  private final Map<Long, Integer> claims = new HashMap<>();

  private long floor;
  private long start;
  private long through;
  private boolean isCompacted;

  /** A start of 0 means now. */
  Follower(Promises promises, WatchCreateRequest.Builder request, long start) {
    this.promises = promises;
    this.request = request;
    this.start = start;
    through = start - 1;
  }

  /** The request for a new stream. No earlier stream may be heard after this. */
  public synchronized WatchRequest resume() {
    floor = promises.latest();
    return WatchRequest.newBuilder()
        .setCreateRequest(request.setStartRevision(start == 0 ? 0 : through + 1))
        .build();
  }

  public static WatchRequest progressRequest() {
    return WatchRequest.newBuilder().setProgressRequest(Empty.getDefaultInstance()).build();
  }

  public synchronized void hear(WatchResponse response) {
    long revision = response.getHeader().getRevision();
    if (response.getCanceled()) {
      BrokenPromise.unless(
          response.getCompactRevision() > through + 1
              && response.getCompactRevision() <= promises.compacted(),
          "WatchResumes",
          () -> "at " + through + ": " + response);
      isCompacted = true;
    } else if (response.getCreated() && start == 0) {
      BrokenPromise.unless(
          revision >= floor,
          "WatchStarts",
          () -> "a watch from now starts at " + revision + ", after " + floor + " was seen");
      start = revision + 1;
      through = revision;
    } else if (!response.getCreated() && !isCompacted) {
      heard.addAll(response.getEventsList());
      // A response ends with a whole revision, and one with no events tells of progress.
      long claim =
          response.getEventsCount() == 0 ? revision : heard.getLast().getKv().getModRevision();
      BrokenPromise.unless(
          claim >= through, "WatchOrder", () -> "after " + through + " comes " + response);
      through = claim;
      claims.putIfAbsent(claim, heard.size());
      promises.saw(claim);
    }
  }

  public synchronized boolean isCompacted() {
    return isCompacted;
  }

  public synchronized boolean hasHeard(long revision) {
    return isCompacted || through >= revision;
  }

  synchronized void check(Revisions truth) {
    Span span = Span.of(request.getKey(), request.getRangeEnd());
    List<WatchEvent> due =
        truth.all().stream()
            .filter(event ->
                event.getKv().getModRevision() >= start
                    && span.contains(event.getKv().getKey().toByteArray()))
            .toList();
    for (int index = 0; index < heard.size(); index++) {
      WatchEvent got = heard.get(index);
      WatchEvent wanted = index < due.size() ? due.get(index) : WatchEvent.getDefaultInstance();
      BrokenPromise.unless(
          got.toBuilder().clearPrevKv().build().equals(wanted),
          "WatchEvents",
          () -> "a watch from " + start + " gets " + got + " in the place of " + wanted);
      long before = got.getKv().getModRevision() - 1;
      Optional<KeyValue> previous = Optional.of(got.getPrevKv()).filter(_ -> got.hasPrevKv());
      BrokenPromise.unless(
          previous.equals(truth.at(got.getKv().getKey(), before))
              || (previous.isEmpty() && before < promises.compacted()),
          "WatchPrevious",
          got::toString);
    }
    claims.forEach((revision, count) ->
        BrokenPromise.unless(
            count >= due.size() || due.get(count).getKv().getModRevision() > revision,
            "WatchProgress",
            () ->
                "a watch is told that it has all of revision "
                    + revision
                    + " before "
                    + due.get(count)));
  }
}
