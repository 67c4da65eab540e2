package dev.curia.redis.client.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.command.Command;
import dev.curia.redis.resp.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.stream.Collectors;

/**
 * COMMAND DOCS, from which shells take their hints. Each line of {@code commands.txt} has a name,
 * the syntax and a summary, parted by tabs. In the syntax, {@code [a]} is optional, {@code (a|b)} a
 * choice, {@code a...} repeats, and a word in capitals stands for itself.
 */
final class CommandDocs {
  private static final Map<String, String[]> LINES = load();

  /**
   * A part of a syntax.
   *
   * @param parts those of a choice or a sequence
   */
  private record Argument(String name, String type, List<Argument> parts, List<String> flags) {}

  private CommandDocs() {}

  private static Map<String, String[]> load() {
    try (InputStream in = requireNonNull(CommandDocs.class.getResourceAsStream("commands.txt"))) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> line.split("\t", -1))
          .collect(Collectors.toMap(line -> line[0], line -> line));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String[] line(String name) {
    return name.endsWith("|help")
        ? new String[] {name, "", "Lists the subcommands."}
        : requireNonNull(LINES.get(name), name);
  }

  /** Writes a line for a command's syntax, and one for its summary. */
  static void help(Command command, Reply reply) {
    String[] line = line(command.name());
    reply.status((command.title() + " " + line[1]).strip());
    reply.status("    " + line[2]);
  }

  /** Writes the name and the document of a command, or of a container with all its subcommands. */
  static void reply(String name, List<Command> commands, Reply reply) {
    String[] line = line(name);
    List<Command> subcommands =
        commands.stream().filter(command -> !command.name().equals(name)).toList();
    List<Argument> arguments =
        sequence(
            new StringTokenizer(line[1].replace("...", " ... "), " []()|", true),
            new ArrayDeque<>());
    reply.bulk(name);
    reply.map(2L + (arguments.isEmpty() ? 0 : 1) + (subcommands.isEmpty() ? 0 : 1));
    List.of("summary", line[2], "group", commands.getFirst().group()).forEach(reply::bulk);
    reply(arguments, reply);
    if (!subcommands.isEmpty()) {
      reply.bulk("subcommands");
      reply.map(subcommands.size());
      subcommands.forEach(subcommand -> reply(subcommand.name(), List.of(subcommand), reply));
    }
  }

  private static void reply(List<Argument> arguments, Reply reply) {
    if (arguments.isEmpty()) {
      return;
    }
    reply.bulk("arguments");
    reply.array(arguments.size());
    for (Argument argument : arguments) {
      boolean isToken = argument.type.equals("pure-token");
      reply.map(
          2L
              + (isToken ? 1 : 0)
              + (argument.flags.isEmpty() ? 0 : 1)
              + (argument.parts.isEmpty() ? 0 : 1));
      List.of("name", argument.name.toLowerCase(Locale.ROOT), "type", argument.type)
          .forEach(reply::bulk);
      if (isToken) {
        List.of("token", argument.name).forEach(reply::bulk);
      }
      if (!argument.flags.isEmpty()) {
        reply.bulk("flags");
        reply.set(argument.flags.size());
        argument.flags.forEach(reply::status);
      }
      reply(argument.parts, reply);
    }
  }

  /** Reads up to a bar or a closing bracket, and notes which it was. */
  private static List<Argument> sequence(StringTokenizer words, Deque<String> enders) {
    List<Argument> arguments = new ArrayList<>();
    while (words.hasMoreTokens()) {
      String word = words.nextToken();
      switch (word) {
        case " " -> {}
        case "|", "]", ")" -> {
          enders.push(word);
          return arguments;
        }
        case "..." -> arguments.getLast().flags.add("multiple");
        case "[", "(" -> {
          arguments.add(choice(words));
          arguments.getLast().flags.addAll(word.equals("[") ? List.of("optional") : List.of());
        }
        default -> {
          String type =
              word.equals(word.toUpperCase(Locale.ROOT))
                  ? "pure-token"
                  : word.equals("key") ? "key" : "string";
          arguments.add(new Argument(word, type, List.of(), new ArrayList<>()));
        }
      }
    }
    return arguments;
  }

  private static Argument choice(StringTokenizer words) {
    Deque<String> enders = new ArrayDeque<>();
    List<Argument> choices = new ArrayList<>();
    do {
      choices.add(joined("block", sequence(words, enders)));
    } while (enders.pop().equals("|"));
    return joined("oneof", choices);
  }

  private static Argument joined(String type, List<Argument> parts) {
    return parts.size() == 1
        ? parts.getFirst()
        : new Argument(parts.getFirst().name + "-" + type, type, parts, new ArrayList<>());
  }
}
