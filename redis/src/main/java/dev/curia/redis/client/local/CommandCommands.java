package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.query;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.Command.Flag;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.key.StoredKeys;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import dev.curia.replication.machine.Key;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** COMMAND, which shows the command table. */
public final class CommandCommands {
  public static final List<Command> COMMANDS =
      List.of(
          query("command", 1, CommandCommands::info),
          query("command|info", -2, CommandCommands::info),
          query(
              "command|count",
              2,
              (connection, args, reply) -> reply.integer(byWord(connection).size())),
          query("command|list", 2, CommandCommands::list),
          query("command|docs", -2, CommandCommands::documents),
          query("command|getkeys", -3, CommandCommands::keys));

  private static final Map<Flag, String> FLAG_NAMES =
      new EnumMap<>(
          Map.of(
              Flag.READS,
              "readonly",
              Flag.WRITES,
              "write",
              Flag.GROWS,
              "denyoom",
              Flag.BLOCKS,
              "blocking",
              Flag.PUBLISHES,
              "pubsub",
              Flag.NO_SCRIPTS,
              "noscript",
              Flag.BEFORE_LOGIN,
              "no_auth",
              Flag.NO_TRANSACTIONS,
              "no_multi"));

  private CommandCommands() {}

  /** The table with HELP for each command that has subcommands. */
  public static CommandTable withHelp(CommandTable table) {
    CommandTable all = table;
    for (Command command : table.commands()) {
      String container = command.name().split("\\|", 2)[0];
      if (!container.equals(command.name()) && !all.has(container + "|help")) {
        all =
            all.with(
                command.group(), List.of(query(container + "|help", 2, CommandCommands::help)));
      }
    }
    return all;
  }

  private static void help(Connection connection, Request args, Reply reply) {
    List<Command> commands = requireNonNull(byWord(connection).get(args.word(0)));
    reply.array(2L * commands.size());
    commands.forEach(command -> CommandDocs.help(command, reply));
  }

  private static Map<String, List<Command>> byWord(Connection connection) {
    return connection.all.commands.commands().stream()
        .collect(
            groupingBy(command -> command.name().split("\\|", 2)[0], LinkedHashMap::new, toList()));
  }

  private static void info(Connection connection, Request args, Reply reply) {
    Map<String, List<Command>> byWord = byWord(connection);
    List<String> words = asked(args, byWord);
    reply.array(words.size());
    for (String word : words) {
      List<Command> commands = byWord.get(word);
      if (commands == null) {
        reply.nil();
        continue;
      }
      Command container = new Command(word, -2, KeySpec.NONE, commands.get(0).action());
      describe(
          commands.stream().filter(one -> one.name().equals(word)).findAny().orElse(container),
          commands.stream().filter(one -> !one.name().equals(word)).toList(),
          reply);
    }
  }

  private static List<String> asked(Request args, Map<String, List<Command>> byWord) {
    return args.count() <= 2
        ? List.copyOf(byWord.keySet())
        : IntStream.range(2, Math.min(args.count(), 1024)).mapToObj(args::word).toList();
  }

  private static void documents(Connection connection, Request args, Reply reply) {
    Map<String, List<Command>> byWord = byWord(connection);
    List<String> words = asked(args, byWord).stream().filter(byWord::containsKey).toList();
    reply.map(words.size());
    words.forEach(word -> CommandDocs.reply(word, requireNonNull(byWord.get(word)), reply));
  }

  private static void describe(Command command, List<Command> subcommands, Reply reply) {
    List<String> flags = new ArrayList<>();
    FLAG_NAMES.keySet().stream().filter(command::has).map(FLAG_NAMES::get).forEach(flags::add);
    KeySpec.Range range = new KeySpec.Range(0, 0, 0);
    if (command.keys() instanceof KeySpec.Range fixed) {
      range = fixed;
    } else if (!command.group().equals("pubsub")
        && !command.keys().equals(KeySpec.NONE)
        && !command.keys().equals(KeySpec.ALL)) {
      flags.add("movablekeys");
    }
    reply.array(10);
    reply.bulk(command.name());
    reply.integer(command.arity());
    reply.set(flags.size());
    flags.forEach(reply::status);
    IntStream.of(range.first(), range.last(), range.step()).forEach(reply::integer);
    reply.set(command.categories().size());
    command.categories().forEach(category -> reply.status("@" + category.word()));
    // No tips or key specifications.
    IntStream.of(0, 0).forEach(reply::set);
    reply.array(subcommands.size());
    subcommands.forEach(subcommand -> describe(subcommand, List.of(), reply));
  }

  private static void list(Connection connection, Request args, Reply reply) {
    List<Command> commands = connection.all.commands.commands();
    reply.array(commands.size());
    commands.forEach(command -> reply.bulk(command.name()));
  }

  private static void keys(Connection connection, Request args, Reply reply) {
    Request request = Request.of(IntStream.range(2, args.count()).mapToObj(args::bytes).toList());
    Command command = connection.all.commands.resolve(request);
    List<byte[]> names = new ArrayList<>();
    command
        .keys()
        .declare(
            request,
            new KeySpec.Declaration() {
              @Override
              public void key(Key key) {
                names.add(StoredKeys.name(key));
              }

              @Override
              public int database() {
                return 0;
              }

              @Override
              public void all() {}
            });
    if (names.isEmpty()) {
      throw new ErrorReply("ERR The command has no key arguments");
    }
    reply.array(names.size());
    names.forEach(reply::bulk);
  }
}
