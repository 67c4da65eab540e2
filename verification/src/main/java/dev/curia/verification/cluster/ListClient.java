package dev.curia.verification.cluster;

import dev.curia.verification.history.History;
import dev.curia.verification.history.Outcome;
import dev.curia.verification.history.Step;
import dev.curia.verification.history.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.SafeEncoder;

/** Runs transactions at one replica as APPEND and GET, in MULTI if there are several steps. */
final class ListClient implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 8_000;
  private static final Pattern SPACE = Pattern.compile(" ");

  /** The errors by which a server promises that the transaction will never run. */
  private static final Pattern REFUSAL = Pattern.compile("CLUSTERDOWN|OOM|LOADING|EXECABORT");

  private final Server server;
  private final History history;
  private @Nullable Connection connection;

  ListClient(Server server, History history) {
    this.server = server;
    this.history = history;
  }

  /** Runs the steps, and returns them with what the reads saw. */
  Transaction run(List<Step> plan) {
    long start = history.now();
    List<Step> steps = plan;
    Outcome outcome = Outcome.FAILED;
    try {
      Connection open = connect();
      outcome = Outcome.UNKNOWN;
      steps = withResults(plan, exchange(open, plan));
      outcome = Outcome.OK;
    } catch (JedisConnectionException broken) {
      close();
    } catch (JedisDataException error) {
      if (!REFUSAL.matcher(String.valueOf(error.getMessage())).lookingAt()) {
        throw error;
      }
      outcome = Outcome.FAILED;
    }
    return new Transaction("at " + server, start, history.now(), outcome, steps);
  }

  @Override
  public void close() {
    Connection open = connection;
    connection = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (JedisConnectionException expected) {
      // Closing flushes, which fails on a broken connection.
    }
  }

  private Connection connect() {
    if (connection == null) {
      connection =
          new Connection(
              new HostAndPort("127.0.0.1", server.port()),
              DefaultJedisClientConfig.builder().timeoutMillis(TIMEOUT_MILLIS).build());
    }
    return connection;
  }

  private static List<?> exchange(Connection connection, List<Step> plan) {
    boolean multi = plan.size() > 1;
    if (multi) {
      connection.sendCommand(Command.MULTI);
    }
    for (Step step : plan) {
      if (step instanceof Step.Append append) {
        connection.sendCommand(Command.APPEND, step.key(), append.value() + " ");
      } else {
        connection.sendCommand(Command.GET, step.key());
      }
    }
    if (multi) {
      connection.sendCommand(Command.EXEC);
    }
    List<Object> replies = connection.getMany(multi ? plan.size() + 2 : 1);
    Object last = replies.get(replies.size() - 1);
    if (last instanceof JedisDataException error) {
      throw error;
    }
    return multi ? (List<?>) last : replies;
  }

  private static List<Step> withResults(List<Step> plan, List<?> replies) {
    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < plan.size(); i++) {
      Object reply = replies.get(i);
      if (reply instanceof JedisDataException error) {
        throw new IllegalStateException("one step of a transaction failed", error);
      }
      Step step = plan.get(i);
      steps.add(step instanceof Step.Read ? new Step.Read(step.key(), parse(reply)) : step);
    }
    return steps;
  }

  private static List<Long> parse(@Nullable Object reply) {
    return reply == null
        ? List.of()
        : SPACE.splitAsStream(SafeEncoder.encode((byte[]) reply)).map(Long::valueOf).toList();
  }
}
