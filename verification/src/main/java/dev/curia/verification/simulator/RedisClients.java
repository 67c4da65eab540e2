package dev.curia.verification.simulator;

import dev.curia.redis.client.Clients;
import dev.curia.redis.command.Command;
import dev.curia.redis.machine.RedisMachine;
import dev.curia.replication.model.Capacity;
import dev.curia.testkit.world.Dice;
import dev.curia.verification.redis.CommandGenerator;
import dev.curia.verification.redis.Races;
import dev.curia.verification.redis.RespValue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** Sends random Redis commands of every family, and stages races between connections. */
final class RedisClients extends RedisWorkload {
  private static final Map<String, String> FAMILIES =
      Clients.COMMANDS.commands().stream()
          .collect(
              Collectors.toMap(
                  command -> command.name().split("\\|", 2)[0],
                  Command::group,
                  (first, same) -> first));
  private static final Set<String> ON_ALL_KEYS =
      Set.of("dbsize", "keys", "scan", "randomkey", "flushall");

  private static final int SHARED_BYTES = 24_000;

  private final Map<Incarnation, Client> clients = new HashMap<>();
  private final Dice dice;
  private final Races races;
  private final long[] memoryLimits;

  private record Client(RedisSocket socket, CommandGenerator generator) {}

  RedisClients(Cluster cluster) {
    this(cluster, cluster.dice.percent(2));
  }

  private RedisClients(Cluster cluster, boolean hugeValues) {
    super(cluster, hugeValues ? new SparseValues() : RedisMachine.VALUE_CODEC);
    dice = cluster.dice;
    races = new Races(new Random(dice.seed()), hugeValues);
    memoryLimits = new long[cluster.machines.size()];
    int shared = dice.percent(40) ? drawMemoryLimit() : MAX_BYTES;
    boolean differ = shared != MAX_BYTES && dice.percent(60);
    for (int i = 0; i < memoryLimits.length; i++) {
      memoryLimits[i] = differ ? dice.oneOf(drawMemoryLimit(), shared, MAX_BYTES) : shared;
    }
  }

  /** Room for about one key to a dozen, or enough that batches get shares of it. */
  private int drawMemoryLimit() {
    return dice.oneOf(300, 800, 1_500, 3_000, SHARED_BYTES, SHARED_BYTES);
  }

  @Override
  public Capacity capacity(Machine machine, Capacity usual) {
    return Capacity.of(4L << 30, memoryLimits[machine.index]);
  }

  @Override
  long smallestLimitBytes() {
    return Arrays.stream(memoryLimits).min().orElseThrow();
  }

  @Override
  public void request(Incarnation incarnation) {
    if (smallestLimitBytes() == SHARED_BYTES && dice.percent(50)) {
      // Short requests that add much, on keys that commute.
      String key = "fill" + dice.below(24);
      play(
          incarnation,
          List.of(
              dice.percent(85)
                  ? List.of("setrange", key, "" + dice.below(4_000), "x")
                  : List.of("del", key)),
          0);
      return;
    } else if (dice.percent(30)) {
      race(incarnation);
      return;
    }
    Client client = clients.get(incarnation);
    if (client == null || client.socket.isClosed()) {
      client =
          new Client(connect(incarnation), CommandGenerator.everything(new Random(dice.seed())));
      clients.put(incarnation, client);
    }
    for (int left = dice.oneOf(1, 4, 16); left > 0; left--) {
      send(client.socket, client.generator.next(), () -> {});
    }
  }

  private void race(Incarnation first) {
    List<List<List<String>>> parts = races.next();
    play(first, parts.get(0), 0);
    boolean together = dice.percent(20);
    long spanMicros = dice.oneOf(0, 1_000, 10_000, 60_000);
    for (List<List<String>> part : parts.subList(1, parts.size())) {
      Incarnation incarnation =
          together || cluster.incarnations().isEmpty() ? first : dice.oneOf(cluster.incarnations());
      play(incarnation, part, dice.between(0, spanMicros));
    }
  }

  private void play(Incarnation incarnation, List<List<String>> part, long afterMicros) {
    RedisSocket socket = connect(incarnation);
    socket.holdBack(afterMicros);
    sendSome(socket, part);
    if (dice.percent(5)) {
      incarnation.post(afterMicros + dice.oneOf(100, 2_000, 50_000), socket::hangUp);
    }
  }

  /** Sends some of the requests as a pipeline, and the others after its last reply. */
  private void sendSome(RedisSocket socket, List<List<String>> requests) {
    if (requests.isEmpty()) {
      socket.incarnation().post(0, socket::hangUp);
      return;
    }
    int count = dice.percent(50) ? requests.size() : 1 + dice.below(requests.size());
    requests.subList(0, count - 1).forEach(words -> send(socket, words, () -> {}));
    List<List<String>> rest = requests.subList(count, requests.size());
    send(socket, requests.get(count - 1), () -> sendSome(socket, rest));
  }

  private void send(RedisSocket socket, List<String> words, Runnable next) {
    socket.send(
        words,
        reply -> {
          count(socket.incarnation().machine, words.get(0), reply);
          next.run();
        });
  }

  private void count(Machine machine, String name, RespValue reply) {
    if (reply.type() != '-' && !reply.text().equals("QUEUED")) {
      cluster.note(machine, "redis " + FAMILIES.getOrDefault(name, "server"));
      if (ON_ALL_KEYS.contains(name)) {
        cluster.note(machine, "redis " + name);
      }
    }
  }

  /** A command on all keys has the last state compared with the serial run's. */
  @Override
  public void conclude(List<Incarnation> incarnations) {
    request(dice.oneOf(incarnations));
    play(dice.oneOf(incarnations), races.last(), 0);
  }
}
