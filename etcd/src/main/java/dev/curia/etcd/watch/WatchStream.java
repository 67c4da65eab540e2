package dev.curia.etcd.watch;

import com.google.protobuf.ByteString;
import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.EtcdException;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.backend.Logins;
import dev.curia.etcd.proto.WatchCreateRequest;
import dev.curia.etcd.proto.WatchRequest;
import dev.curia.etcd.proto.WatchResponse;
import dev.curia.etcd.store.Change;
import dev.curia.etcd.store.History;
import dev.curia.etcd.store.Meter;
import dev.curia.etcd.store.Span;
import dev.curia.replication.server.Controls;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * One call of Watch, with its watchers. It does its work in turns that the {@link Dispatcher}
 * gives.
 */
public final class WatchStream implements Handler<WatchRequest> {
  private static final int MAX_WATCHERS = 200_000;
  private static final int REQUEST_BYTES = 256;
  private static final int REQUESTS_PER_TURN = 256;

  /** In a response for the whole stream, or for a watch that was refused. */
  private static final long NO_WATCHER = -1;

  private final Backend backend;
  private final Logins logins;
  private final Dispatcher dispatcher;
  private final Call call;
  private final Queue<WatchRequest> requests = new ArrayDeque<>();
  private final Map<Long, Watcher> watchers = new LinkedHashMap<>();
  private final SequencedSet<Watcher> behind = new LinkedHashSet<>();

  /** So many of the requests came before a read that has ended. */
  private int confirmed;

  private boolean isConfirming;
  private long nextId;
  private boolean owesProgress;
  private boolean owesNotifications;
  private boolean isClosed;

  /** Clients join fragments by their order, so nothing else may be sent between them. */
  private @Nullable Backlog sending;

  /** A watcher that last kept progress from being told, and so is worth asking first. */
  private @Nullable Watcher ahead;

  public WatchStream(Backend backend, Logins logins, Dispatcher dispatcher, Call call) {
    this.backend = backend;
    this.logins = logins;
    this.dispatcher = dispatcher;
    this.call = call;
    dispatcher.streams.add(this);
  }

  private History history() {
    return backend.data().history();
  }

  @Override
  public void request(WatchRequest request) {
    requests.add(request);
    call.hold(REQUEST_BYTES + request.getSerializedSize());
    dispatcher.wake(this);
  }

  @Override
  public void drained() {
    dispatcher.wake(this);
  }

  @Override
  public void closed(boolean cancelled) {
    isClosed = true;
    List.copyOf(watchers.values()).forEach(this::remove);
    dispatcher.forget(this);
  }

  boolean isWritable() {
    return sending == null && call.isWritable();
  }

  void fallBehind(Watcher watcher) {
    if (isKept(watcher)) {
      dispatcher.unsubscribe(watcher);
      behind.add(watcher);
      dispatcher.wake(this);
    }
  }

  private boolean isKept(Watcher watcher) {
    return watcher.equals(watchers.get(watcher.id));
  }

  void notifyProgress() {
    owesNotifications = true;
    dispatcher.wake(this);
  }

  /** Does a part of what there is to do, and gives a measure of the work. */
  long takeTurn(long told) {
    if (isClosed || !call.isWritable()) {
      return 0;
    }
    long steps = sending == null ? serveRequests(told) : 0;
    if (sending == null && !behind.isEmpty()) {
      steps += catchUp(behind.removeFirst(), told);
    }
    if (sending != null) {
      steps += sendOn(sending, told);
    }
    if (sending == null) {
      steps += tellProgress(told);
    }
    if (sending != null || !behind.isEmpty() || (!requests.isEmpty() && !isConfirming)) {
      dispatcher.wake(this);
    }
    return steps;
  }

  private int serveRequests(long told) {
    int served = 0;
    for (;
        served < REQUESTS_PER_TURN && !requests.isEmpty() && !isConfirming && !isClosed;
        served++) {
      if (confirmed == 0 && requests.element().hasCreateRequest()) {
        confirm();
        break;
      }
      WatchRequest request = requests.remove();
      confirmed = Math.max(0, confirmed - 1);
      call.hold(-REQUEST_BYTES - request.getSerializedSize());
      switch (request.getRequestCase()) {
        case CREATE_REQUEST -> create(request.getCreateRequest(), told);
        case CANCEL_REQUEST ->
            Optional.ofNullable(watchers.get(request.getCancelRequest().getWatchId()))
                .ifPresent(watcher -> cancel(watcher, WatchResponse.newBuilder()));
        case PROGRESS_REQUEST -> owesProgress = true;
        case REQUEST_NOT_SET -> {}
      }
    }
    return served * 10;
  }

  /**
   * A watch that starts "now" must not be sent a write that was acknowledged elsewhere before it
   * began.
   */
  private void confirm() {
    int count = requests.size();
    isConfirming = true;
    backend.read(
        _ -> count,
        _ -> {
          isConfirming = false;
          confirmed = count;
          dispatcher.wake(this);
        },
        call::fail);
  }

  private void create(WatchCreateRequest request, long told) {
    WatchResponse.Builder response =
        WatchResponse.newBuilder().setHeader(backend.header()).setCreated(true);
    Watcher watcher;
    try {
      watcher = admit(request);
    } catch (EtcdException refusal) {
      call.send(
          response
              .setWatchId(NO_WATCHER)
              .setCanceled(true)
              .setCancelReason(reasonOf(refusal))
              .build());
      return;
    }
    watcher.next =
        request.getStartRevision() == 0 ? history().revision() + 1 : request.getStartRevision();
    watchers.put(watcher.id, watcher);
    dispatcher.watchers++;
    place(watcher, told);
    call.hold(watcher.heapBytes());
    call.send(response.setWatchId(watcher.id).build());
  }

  private Watcher admit(WatchCreateRequest request) {
    Span span =
        Span.of(
            request.getKey().isEmpty() ? ByteString.copyFrom(new byte[1]) : request.getKey(),
            request.getRangeEnd());
    Caller caller = logins.callerOf(call);
    requireRead(caller, span);
    Refusal.COMPACTED.when(request.getStartRevision() < 0);
    if (span.isEmpty()) {
      throw Code.UNKNOWN.because("mvcc: watcher range is empty");
    } else if (dispatcher.watchers >= MAX_WATCHERS) {
      throw Code.RESOURCE_EXHAUSTED.because(
          "curia: a replica takes at most " + MAX_WATCHERS + " watchers");
    } else if (request.getWatchId() != 0
        && (request.getWatchId() == NO_WATCHER || watchers.containsKey(request.getWatchId()))) {
      throw Code.UNKNOWN.because("mvcc: duplicate watch ID provided on the WatchStream");
    }
    while (request.getWatchId() == 0 && watchers.containsKey(nextId)) {
      nextId++;
    }
    return new Watcher(
        request.getWatchId() == 0 ? nextId++ : request.getWatchId(), request, span, caller, this);
  }

  private void requireRead(Caller caller, Span span) {
    backend
        .loop()
        .peek(state -> {
          backend.data().users().requireRead(caller, span, Meter.limited(state));
          return span;
        });
  }

  /** etcd's client logs in again if the reason reads just as Go prints the error. */
  private static String reasonOf(EtcdException refusal) {
    String code =
        switch (refusal.code) {
          case UNAUTHENTICATED -> "Unauthenticated";
          case PERMISSION_DENIED -> "PermissionDenied";
          case INVALID_ARGUMENT -> "InvalidArgument";
          default -> "";
        };
    return code.isEmpty() ? refusal.text : "rpc error: code = " + code + " desc = " + refusal.text;
  }

  /** Ends the watches whose users have lost their rights. */
  void checkRights() {
    for (Watcher watcher : List.copyOf(watchers.values())) {
      try {
        requireRead(watcher.caller, watcher.span());
      } catch (EtcdException refusal) {
        if (sending == null) {
          cancel(watcher, WatchResponse.newBuilder().setCancelReason(reasonOf(refusal)));
        } else {
          call.fail(refusal);
        }
      }
    }
  }

  private void place(Watcher watcher, long told) {
    if (watcher.next > told) {
      dispatcher.subscribe(watcher);
    } else {
      behind.add(watcher);
    }
  }

  private long catchUp(Watcher watcher, long told) {
    if (watcher.next > told) {
      place(watcher, told);
      return 0;
    } else if (watcher.next < history().compacted()) {
      cancel(watcher, WatchResponse.newBuilder().setCompactRevision(history().compacted()));
      return 0;
    }
    Backlog backlog = new Backlog(watcher, history(), told);
    long most =
        backend.loop().peek(state -> Meter.maxReplyBytes(Controls.of(state).room().heapBytes()));
    if (!watcher.takesFragments && backlog.bytes > most) {
      cancel(
          watcher,
          WatchResponse.newBuilder()
              .setCancelReason(
                  "curia: revision %d is over the limit of %d bytes; watch with fragments"
                      .formatted(backlog.through, most)));
    } else {
      sending = backlog;
    }
    return backlog.steps;
  }

  private long sendOn(Backlog backlog, long told) {
    List<Change> changes = backlog.nextResponse();
    if (!changes.isEmpty()) {
      send(backlog.watcher, changes, Math.max(told, backlog.through), !backlog.isDone());
    }
    if (backlog.isDone() && !isClosed) {
      sending = null;
      backlog.watcher.next = backlog.through + 1;
      place(backlog.watcher, told);
    }
    return changes.size() * 10L + Math.min(backlog.bytes, Backlog.RESPONSE_BYTES) / 100;
  }

  void send(Watcher watcher, List<Change> changes, long revision, boolean isFragment) {
    WatchResponse.Builder response = response(watcher.id, revision).setFragment(isFragment);
    watcher
        .eventsOf(changes, dispatcher.events, history().compacted())
        .forEach(response::addEvents);
    call.send(response.build());
  }

  /**
   * Progress says that all events up to its revision have been sent, and a client resumes just
   * after it. So it waits for a watcher that is behind, and for one that has been further than this
   * replica.
   */
  private int tellProgress(long told) {
    int steps = 0;
    if (owesNotifications) {
      owesNotifications = false;
      steps = watchers.size();
      for (Watcher watcher : List.copyOf(watchers.values())) {
        if (watcher.takeQuiet() && !behind.contains(watcher) && watcher.next <= told + 1) {
          call.send(response(watcher.id, told).build());
        }
      }
    }
    if (owesProgress && behind.isEmpty()) {
      if (ahead == null || ahead.next <= told + 1 || !isKept(ahead)) {
        ahead =
            watchers.values().stream()
                .filter(watcher -> watcher.next > told + 1)
                .findAny()
                .orElse(null);
        steps += watchers.size();
      }
      owesProgress = ahead != null;
      if (owesProgress) {
        dispatcher.wakeAtNextRevision(this);
      } else {
        call.send(response(NO_WATCHER, told).build());
      }
    }
    return steps;
  }

  private WatchResponse.Builder response(long id, long revision) {
    return WatchResponse.newBuilder()
        .setHeader(backend.machine().headers().at(revision))
        .setWatchId(id);
  }

  private void cancel(Watcher watcher, WatchResponse.Builder why) {
    remove(watcher);
    call.send(why.setHeader(backend.header()).setWatchId(watcher.id).setCanceled(true).build());
  }

  private void remove(Watcher watcher) {
    if (watchers.remove(watcher.id, watcher)) {
      behind.remove(watcher);
      dispatcher.unsubscribe(watcher);
      dispatcher.watchers--;
      call.hold(-watcher.heapBytes());
    }
  }
}
