package dev.curia.redis.client.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.client.push.Tracking;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection's client-side caching. */
public final class Tracker implements Tracking.Cache, KeySpec.Declaration {
  private static final int MAX_PREFIXES = 1024;
  private static final int MAX_PREFIX_BYTES = 1024;
  private static final int PREFIX_OVERHEAD_BYTES = 320;

  private final Connection connection;
  private final Tracking tracking;
  private final SortedSet<Key> prefixes = new TreeSet<>();
  private @Nullable Mode mode;
  private long redirect;
  private boolean skipsOwnWrites;
  private boolean isRedirectBroken;

  /** Whether CLIENT CACHING has made an exception of the next command or transaction. */
  boolean hasException;

  /** Which keys are tracked. */
  public enum Mode {
    /** Those that are read. */
    DEFAULT,
    OPTIN,
    OPTOUT,

    /** All that have one of the prefixes. */
    BCAST
  }

  Tracker(Connection connection) {
    this.connection = connection;
    tracking = connection.shared.tracking;
  }

  public boolean isOn() {
    return mode != null;
  }

  /** The id of the connection that is told, or 0 for this one, or -1 while it is off. */
  public long redirect() {
    return isOn() ? redirect : -1;
  }

  /** About the memory that is held. */
  long size() {
    return prefixes.isEmpty()
        ? 0
        : prefixes.stream().mapToLong(prefix -> PREFIX_OVERHEAD_BYTES + prefix.length()).sum();
  }

  public void turnOn(Mode wanted, long redirectTo, boolean noLoop, List<Key> more) {
    if (isOn() && (mode == Mode.BCAST) != (wanted == Mode.BCAST)) {
      throw cannotSwitch("BCAST mode on/off");
    } else if (isOn() && mode != wanted && mode != Mode.DEFAULT && wanted != Mode.DEFAULT) {
      throw cannotSwitch("OPTIN/OPTOUT mode");
    } else if (prefixes.size() + more.size() > MAX_PREFIXES
        || more.stream().anyMatch(one -> one.length() > MAX_PREFIX_BYTES)) {
      throw new ErrorReply(
          "ERR a client may track "
              + MAX_PREFIXES
              + " prefixes of "
              + MAX_PREFIX_BYTES
              + " bytes at most");
    }
    if (!more.isEmpty()) {
      checkOverlap(Stream.concat(more.stream(), prefixes.stream()).toList());
    }
    prefixes.addAll(wanted == Mode.BCAST && more.isEmpty() ? List.of(Key.of("")) : more);
    mode = wanted;
    redirect = redirectTo;
    skipsOwnWrites = noLoop;
    isRedirectBroken = false;
    tracking.add(this, prefixes);
  }

  private static ErrorReply cannotSwitch(String what) {
    return new ErrorReply(
        "ERR You can't switch "
            + what
            + " before disabling tracking for this client, and then re-enabling it with a different mode.");
  }

  /** In order, a prefix comes just before one that starts with it. */
  private static void checkOverlap(List<Key> given) {
    List<String> texts = given.stream().map(key -> new String(key.toBytes(), ISO_8859_1)).toList();
    String previous = null;
    for (String text : new TreeSet<>(texts)) {
      if (previous != null && text.startsWith(previous)) {
        boolean isFirst = texts.indexOf(text) < texts.indexOf(previous);
        throw new ErrorReply(
            "ERR Prefix '%s' overlaps with the prefix '%s'. Prefixes for a single client must not overlap."
                .formatted(isFirst ? text : previous, isFirst ? previous : text));
      }
      previous = text;
    }
  }

  public void turnOff() {
    tracking.remove(this, prefixes);
    prefixes.clear();
    mode = null;
    hasException = false;
  }

  public void makeException(boolean caches) {
    if (!isOn()) {
      throw new ErrorReply(
          "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled");
    } else if (mode != (caches ? Mode.OPTIN : Mode.OPTOUT)) {
      throw new ErrorReply(
          "ERR CLIENT CACHING %s is only valid when tracking is enabled in %s mode."
              .formatted(caches ? "YES" : "NO", caches ? "OPTIN" : "OPTOUT"));
    }
    hasException = true;
  }

  public void describe(Reply reply) {
    List<String> flags = new ArrayList<>(List.of(isOn() ? "on" : "off"));
    if (mode != null) {
      flags.add(mode == Mode.DEFAULT ? "" : mode.name().toLowerCase(Locale.ROOT));
      flags.add(!hasException ? "" : mode == Mode.OPTIN ? "caching-yes" : "caching-no");
      flags.add(skipsOwnWrites ? "noloop" : "");
      flags.add(isRedirectBroken ? "broken_redirect" : "");
      flags.removeIf(String::isEmpty);
    }
    reply.map(3);
    reply.bulk("flags");
    reply.set(flags.size());
    flags.forEach(reply::bulk);
    reply.bulk("redirect");
    reply.integer(redirect());
    reply.bulk("prefixes");
    reply.array(prefixes.size());
    prefixes.forEach(prefix -> reply.bulk(prefix.toBytes()));
  }

  /** The request has just read, so no write can come between that and the table's knowing of it. */
  void read(Command command, Request request) {
    if (mode == Mode.DEFAULT || mode == (hasException ? Mode.OPTIN : Mode.OPTOUT)) {
      // Only this replica tracks, so a charge here would stop the unit at another point than
      // elsewhere.
      command.keys().declare(request.uncharged(), this);
    }
  }

  @Override
  public int database() {
    return 0;
  }

  @Override
  public void key(Key key) {
    tracking.read(this, key);
  }

  @Override
  public void all() {}

  @Override
  public boolean skipsOwnWrites() {
    return skipsOwnWrites;
  }

  @Override
  public boolean isBroadcast() {
    return mode == Mode.BCAST;
  }

  @Override
  public void invalidate(@Nullable Collection<Key> names) {
    Connection target = redirect == 0 ? connection : connection.all.byId.get(redirect);
    Reply message = new Reply();
    message.resp3((target == null ? connection : target).reply.resp3());
    if (target == null) {
      isRedirectBroken = true;
      if (message.resp3()) {
        message.push(2);
        message.bulk("tracking-redir-broken");
        message.integer(redirect);
        connection.subscriber.send(message.toBytes());
      }
    } else if (message.resp3() || (redirect != 0 && target.subscriber.isSubscribed())) {
      List<String> head =
          message.resp3() ? List.of("invalidate") : List.of("message", "__redis__:invalidate");
      message.push(head.size() + 1L);
      head.forEach(message::bulk);
      if (names == null) {
        message.nil();
      } else {
        message.array(names.size());
        names.forEach(name -> message.bulk(name.toBytes()));
      }
      target.subscriber.send(message.toBytes());
    }
  }
}
