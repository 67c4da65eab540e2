package dev.curia.redis.client.local;

import static dev.curia.redis.client.connection.LocalAction.query;
import static dev.curia.redis.command.Command.Flag.SEES_USERS;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.acl.Category;
import dev.curia.redis.acl.Selector;
import dev.curia.redis.acl.User;
import dev.curia.redis.acl.Users;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.client.connection.Connection;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.Denial;
import dev.curia.redis.command.Permissions;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Reply;
import dev.curia.redis.resp.Request;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The subcommands of ACL that change no user. */
public final class AclCommands {
  public static final List<Command> COMMANDS =
      List.of(
          query("acl|whoami", 2, (connection, _, reply) -> reply.bulk(connection.login.name())),
          query("acl|users", 2, (connection, _, reply) -> list(connection, User::name, reply))
              .with(SEES_USERS),
          query("acl|list", 2, (connection, _, reply) -> list(connection, User::toString, reply))
              .with(SEES_USERS),
          query("acl|getuser", 3, AclCommands::describe).with(SEES_USERS),
          query("acl|dryrun", -4, AclCommands::dryRun).with(SEES_USERS),
          query("acl|cat", -2, AclCommands::categories),
          query("acl|genpass", -2, AclCommands::generatePassword),
          query("acl|log", -2, AclCommands::log),
          // Every change is already on the disks.
          query("acl|save", 2, (_, _, reply) -> reply.ok()));

  private static final int USUAL_BITS = 256;
  private static final int MAX_BITS = 4096;
  private static final int USUAL_ENTRIES = 10;

  private AclCommands() {}

  private static void list(Connection connection, Function<User, String> text, Reply reply) {
    Users users = connection.shared.cluster.machine.users();
    List<String> names = users.names();
    reply.array(names.size());
    for (String name : names) {
      connection.shared.budget.spend(5 * Cost.MICROSECOND + 50L * users.storedBytes(name));
      reply.bulk(text.apply(requireNonNull(connection.login.find(name))));
    }
  }

  private static void describe(Connection connection, Request args, Reply reply) {
    User user = connection.login.find(args.text(2));
    if (user == null) {
      reply.nil();
      return;
    }
    reply.map(6);
    reply.bulk("flags");
    reply.set(user.takesAnyPassword() ? 2 : 1);
    reply.bulk(user.isEnabled() ? "on" : "off");
    if (user.takesAnyPassword()) {
      reply.bulk("nopass");
    }
    reply.bulk("passwords");
    reply.array(user.hashes().size());
    user.hashes().forEach(reply::bulk);
    describe(user.selectors().getFirst(), reply);
    reply.bulk("selectors");
    reply.array(user.selectors().size() - 1L);
    user.selectors().stream()
        .skip(1)
        .forEach(selector -> {
          reply.map(3);
          describe(selector, reply);
        });
  }

  private static void describe(Selector selector, Reply reply) {
    List.of(
            "commands",
            selector.commandRules(),
            "keys",
            selector.keyRules(),
            "channels",
            selector.channelRules())
        .forEach(reply::bulk);
  }

  private static void dryRun(Connection connection, Request args, Reply reply) {
    User user = connection.login.find(args.text(2));
    Request request = Request.of(IntStream.range(3, args.count()).mapToObj(args::bytes).toList());
    if (user == null) {
      throw new ErrorReply("ERR User '" + args.excerpt(2) + "' not found");
    } else if (!connection.all.commands.knows(request)) {
      throw new ErrorReply("ERR Command '" + args.excerpt(3) + "' not found");
    }
    Denial denial =
        Permissions.check(
            user, connection.all.commands.resolve(request), request, connection.shared.budget);
    if (denial == null) {
      reply.ok();
    } else {
      reply.bulk(denial.explanation());
    }
  }

  private static void checkAtMostOne(Request args) {
    if (args.count() > 3) {
      throw ErrorReply.wrongArity("acl|" + args.word(1));
    }
  }

  private static void categories(Connection connection, Request args, Reply reply) {
    checkAtMostOne(args);
    List<String> names = Arrays.stream(Category.values()).map(Category::word).toList();
    if (args.count() == 3) {
      Category category = Category.named(args.word(2));
      if (category == null) {
        throw new ErrorReply("ERR Unknown category '" + args.excerpt(2) + "'");
      }
      names =
          connection.all.commands.commands().stream()
              .filter(command -> command.categories().contains(category))
              .map(Command::name)
              .toList();
    }
    reply.array(names.size());
    names.forEach(reply::bulk);
  }

  private static void generatePassword(Connection connection, Request args, Reply reply) {
    checkAtMostOne(args);
    long bits = args.count() == 3 ? args.integer(2) : USUAL_BITS;
    if (bits < 1 || bits > MAX_BITS) {
      throw new ErrorReply(
          "ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to "
              + MAX_BITS);
    }
    byte[] random = new byte[Math.ceilDiv((int) bits, 8)];
    new SecureRandom().nextBytes(random);
    reply.bulk(HexFormat.of().formatHex(random).substring(0, Math.ceilDiv((int) bits, 4)));
  }

  private static void log(Connection connection, Request args, Reply reply) {
    checkAtMostOne(args);
    if (args.count() == 3 && args.is(2, "reset")) {
      connection.shared.aclLog.trimTo(0);
      reply.ok();
    } else {
      connection.shared.aclLog.reply(
          reply,
          args.count() == 3 ? Math.max(0, args.integer(2)) : USUAL_ENTRIES,
          connection.shared.nowMicros() / 1000);
    }
  }
}
