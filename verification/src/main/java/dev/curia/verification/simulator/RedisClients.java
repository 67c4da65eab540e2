package dev.curia.verification.simulator;

import dev.curia.redis.client.Clients;
import dev.curia.redis.command.Command;
import dev.curia.verification.redis.CommandGenerator;
import dev.curia.verification.redis.RespValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;

/** Sends random Redis commands of every family. The replicas must stay equal through them all. */
final class RedisClients extends RedisWorkload {
  private static final Map<String, String> FAMILIES =
      Clients.COMMANDS.commands().stream()
          .collect(
              Collectors.toMap(Command::name, Clients.COMMANDS::group, (first, same) -> first));

  private final Map<Life, Client> clients = new HashMap<>();

  private record Client(RedisSocket socket, CommandGenerator generator) {}

  RedisClients(Cluster cluster) {
    super(cluster);
  }

  @Override
  public void request(Life life) {
    Client known = clients.get(life);
    if (known == null || known.socket.isClosed()) {
      Random random = new Random(cluster.dice.seed());
      clients.put(life, new Client(connect(life), CommandGenerator.everything(random)));
    }
    Client client = Objects.requireNonNull(clients.get(life));
    for (int left = cluster.dice.oneOf(1, 4, 16); left > 0; left--) {
      List<String> words = client.generator.next();
      client.socket.send(words, reply -> judge(life, words, reply));
    }
  }

  private void judge(Life life, List<String> words, RespValue reply) {
    if (reply.toString().contains("internal error")) {
      throw new Violation("Redis", words + " got " + reply);
    }
    if (reply.type() != '-' && !reply.text().equals("QUEUED")) {
      cluster.note(life.machine, "redis " + FAMILIES.getOrDefault(words.get(0), "server"));
    }
  }

  @Override
  public void conclude(List<Life> lives) {
    request(cluster.dice.oneOf(lives));
  }
}
