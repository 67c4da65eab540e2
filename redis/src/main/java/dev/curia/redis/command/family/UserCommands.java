package dev.curia.redis.command.family;

import static dev.curia.redis.command.Command.Flag.NO_SCRIPTS;
import static dev.curia.redis.command.Command.Flag.SECRET;
import static dev.curia.redis.command.Command.plain;
import static dev.curia.redis.command.KeySpec.ALL;

import dev.curia.redis.acl.User;
import dev.curia.redis.acl.Users;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.Setting;
import dev.curia.redis.resp.ErrorReply;
import java.util.List;

/**
 * The commands that change users. Their proposer has hashed the passwords and checked the commands'
 * names.
 */
public final class UserCommands {
  public static final List<Command> COMMANDS =
      List.of(
          plain("acl|setuser", -3, ALL, UserCommands::set).with(NO_SCRIPTS).with(SECRET),
          plain("acl|deluser", -3, ALL, UserCommands::delete).with(NO_SCRIPTS));

  /** To read and write one byte of rules, some of which are compared with all the others. */
  private static final int RULE_BYTE_COST = 400;

  private UserCommands() {}

  private static void set(Call call) {
    Users users = call.execution.users;
    String name = call.args.text(2);
    call.budget.spend(
        20 * Cost.MICROSECOND
            + RULE_BYTE_COST
                * Math.min(1L << 16, call.args.encodedLength() + users.storedBytes(name)));
    // Users can be changed when the data is full.
    call.execution.noteWrite(false);
    List<String> rules = call.list();
    for (int i = 3; i < call.args.count(); i++) {
      rules.add(call.args.text(i));
    }
    boolean allChannels =
        Setting.CHANNELS_OF_NEW_USERS.text(call.db.settings()).equals("allchannels");
    User old = users.find(name);
    User user =
        old == null
            ? new User(name, call.execution.random().nextLong() >>> 2 | 1, allChannels)
            : old;
    users.store(user.with(rules, allChannels));
    call.reply.ok();
  }

  private static void delete(Call call) {
    for (int i = 2; i < call.args.count(); i++) {
      if (call.args.excerpt(i).equals(User.DEFAULT)) {
        throw new ErrorReply("ERR The 'default' user cannot be removed");
      }
    }
    int deleted = 0;
    for (int i = 2; i < call.args.count(); i++) {
      call.budget.spend(Cost.LOOKUP + call.args.length(i));
      deleted += call.execution.users.delete(call.args.text(i)) ? 1 : 0;
    }
    call.reply.integer(deleted);
  }
}
