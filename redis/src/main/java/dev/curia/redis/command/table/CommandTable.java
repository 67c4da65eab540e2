package dev.curia.redis.command.table;

import static dev.curia.redis.command.Command.Flag.SINCE_VERSION_2;

import dev.curia.redis.command.Command;
import dev.curia.redis.command.bitmap.BitCommands;
import dev.curia.redis.command.bitmap.BitOperations;
import dev.curia.redis.command.family.DatabaseCommands;
import dev.curia.redis.command.family.ExpiryCommands;
import dev.curia.redis.command.family.FieldExpiryCommands;
import dev.curia.redis.command.family.HashCommands;
import dev.curia.redis.command.family.KeyCommands;
import dev.curia.redis.command.family.ListCommands;
import dev.curia.redis.command.family.ObjectCommands;
import dev.curia.redis.command.family.PublishCommands;
import dev.curia.redis.command.family.ServerCommands;
import dev.curia.redis.command.family.SetCommands;
import dev.curia.redis.command.family.SortedSetAlgebra;
import dev.curia.redis.command.family.SortedSetCommands;
import dev.curia.redis.command.family.SortedSetRanges;
import dev.curia.redis.command.family.StringCommands;
import dev.curia.redis.command.family.UserCommands;
import dev.curia.redis.command.stream.GroupCommands;
import dev.curia.redis.command.stream.PendingCommands;
import dev.curia.redis.command.stream.StreamCommands;
import dev.curia.redis.command.stream.StreamInfo;
import dev.curia.redis.command.stream.StreamRead;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Commands by name. Dispatch, conflicts, scripts, COMMAND and the manual all use this table. */
public final class CommandTable {
  /** The commands that the state machine runs. */
  public static final CommandTable DATA =
      new CommandTable(List.of())
          .with("string", StringCommands.COMMANDS)
          .with("bitmap", BitCommands.COMMANDS)
          .with("generic", KeyCommands.COMMANDS)
          .with("generic", ExpiryCommands.COMMANDS)
          .with("generic", DatabaseCommands.COMMANDS)
          .withNew("generic", ObjectCommands.COMMANDS)
          .withNew("bitmap", BitOperations.COMMANDS)
          .with("hash", HashCommands.COMMANDS)
          .withNew("hash", FieldExpiryCommands.COMMANDS)
          .with("list", ListCommands.COMMANDS)
          .with("set", SetCommands.COMMANDS)
          .with("sorted-set", SortedSetCommands.COMMANDS)
          .with("sorted-set", SortedSetRanges.COMMANDS)
          .with("sorted-set", SortedSetAlgebra.COMMANDS)
          .withNew("stream", StreamCommands.COMMANDS)
          .withNew("stream", StreamRead.COMMANDS)
          .withNew("stream", GroupCommands.COMMANDS)
          .withNew("stream", PendingCommands.COMMANDS)
          .withNew("stream", StreamInfo.COMMANDS)
          .with("scripting", ScriptCommands.COMMANDS)
          .with("pubsub", PublishCommands.COMMANDS)
          .withNew("server", UserCommands.COMMANDS)
          .with("server", ServerCommands.COMMANDS);

  private static final int SLOTS = 1024;

  /** A first word: a command, or a container of subcommands, or both. */
  private static final class Entry {
    final String name;
    final Map<String, Command> subcommands = new HashMap<>();
    @Nullable Command command;

    Entry(String name) {
      this.name = name;
    }
  }

  private final List<Command> commands;

  /** Open addressing, so that a name is looked up where it lies in the request. */
  private final @Nullable Entry[] entries = new Entry[SLOTS];

  private CommandTable(List<Command> commands) {
    this.commands = List.copyOf(commands);
    for (Command command : commands) {
      int bar = command.name().indexOf('|');
      if (bar < 0) {
        entryFor(command.name()).command = command;
      } else {
        Entry container = entryFor(command.name().substring(0, bar));
        container.subcommands.put(command.name().substring(bar + 1), command);
      }
    }
  }

  private Entry entryFor(String name) {
    int hash = name.chars().reduce(0, CommandTable::mix);
    for (int slot = hash & (SLOTS - 1); ; slot = (slot + 1) & (SLOTS - 1)) {
      Entry entry = entries[slot];
      if (entry == null) {
        entry = new Entry(name);
        entries[slot] = entry;
      }
      if (entry.name.equals(name)) {
        return entry;
      }
    }
  }

  private static int mix(int hash, int letter) {
    return hash * 31 + (letter | 0x20);
  }

  /** This table and more commands. */
  public CommandTable with(String group, List<Command> more) {
    List<Command> all = new ArrayList<>(commands);
    more.forEach(command -> all.add(command.in(group)));
    return new CommandTable(all);
  }

  private CommandTable withNew(String group, List<Command> more) {
    return with(group, more.stream().map(command -> command.with(SINCE_VERSION_2)).toList());
  }

  /** This table as release 0.1.0 had it. */
  CommandTable firstVersion() {
    return new CommandTable(
        commands.stream().filter(command -> !command.has(SINCE_VERSION_2)).toList());
  }

  public List<Command> commands() {
    return commands;
  }

  /** Whether there is such a command, container or {@code container|subcommand}. */
  public boolean has(String name) {
    return commands.stream().anyMatch(command -> (command.name() + "|").startsWith(name + "|"));
  }

  public boolean isContainer(String name) {
    return commands.stream().anyMatch(command -> command.name().startsWith(name + "|"));
  }

  /** Whether the request's first word is in the table. */
  public boolean knows(Request request) {
    return entry(request) != null;
  }

  /**
   * The command that a request asks for.
   *
   * @throws ErrorReply if there is none, or it takes another number of arguments
   */
  public Command resolve(Request request) {
    Command command = find(request);
    command.checkArity(request);
    return command;
  }

  /** Like {@link #resolve}, whatever the number of arguments. */
  public Command find(Request request) {
    Entry entry = entry(request);
    if (entry == null) {
      throw unknown(request);
    }
    Command command =
        entry.subcommands.isEmpty() || request.count() == 1
            ? entry.command
            : subcommand(entry, request);
    if (command == null) {
      throw ErrorReply.wrongArity(entry.name);
    }
    return command;
  }

  private @Nullable Entry entry(Request request) {
    byte[] array = request.array();
    int start = request.start(0);
    int end = start + Math.min(request.length(0), 32);
    int hash = 0;
    for (int i = start; i < end; i++) {
      hash = mix(hash, array[i]);
    }
    for (int slot = hash & (SLOTS - 1); ; slot = (slot + 1) & (SLOTS - 1)) {
      Entry entry = entries[slot];
      if (entry == null || request.is(0, entry.name)) {
        return entry;
      }
    }
  }

  private static Command subcommand(Entry container, Request request) {
    Command command = container.subcommands.get(request.word(1));
    if (command == null) {
      throw new ErrorReply(
          "ERR unknown subcommand '%s'. Curia's %s has: %s."
              .formatted(
                  request.excerpt(1),
                  container.name.toUpperCase(Locale.ROOT),
                  String.join(", ", container.subcommands.keySet().stream().sorted().toList())));
    }
    return command;
  }

  private static ErrorReply unknown(Request request) {
    StringBuilder arguments = new StringBuilder();
    for (int i = 1; i < request.count() && arguments.length() < 128; i++) {
      arguments.append('\'').append(request.excerpt(i)).append("' ");
    }
    return new ErrorReply(
        "ERR unknown command '" + request.excerpt(0) + "', with args beginning with: " + arguments);
  }
}
