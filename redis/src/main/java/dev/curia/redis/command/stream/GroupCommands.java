package dev.curia.redis.command.stream;

import static dev.curia.redis.command.Command.grows;
import static dev.curia.redis.command.Command.writes;

import dev.curia.redis.command.Call;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.KeySpec;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.events.EventClass;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.stream.ConsumerGroup;
import dev.curia.redis.stream.GroupConsumer;
import dev.curia.redis.stream.StreamId;
import dev.curia.redis.stream.StreamState;
import dev.curia.replication.machine.Key;
import java.util.List;

/** XGROUP, which makes and removes groups and consumers. */
public final class GroupCommands {
  private static final KeySpec KEY = KeySpec.at(2);

  public static final List<Command> COMMANDS =
      List.of(
          grows("xgroup|create", -5, KEY, GroupCommands::create),
          writes("xgroup|setid", -5, KEY, GroupCommands::setId),
          writes("xgroup|destroy", 4, KEY, GroupCommands::destroy),
          grows("xgroup|createconsumer", 5, KEY, GroupCommands::createConsumer),
          writes("xgroup|delconsumer", 5, KEY, GroupCommands::deleteConsumer));

  private GroupCommands() {}

  private record Options(boolean makesStream, long entriesRead) {
    static Options parse(Call call, boolean isCreation) {
      boolean makesStream = false;
      long entriesRead = ConsumerGroup.UNKNOWN;
      for (int i = 5; i < call.args.count(); i++) {
        if (isCreation && call.args.is(i, "mkstream")) {
          makesStream = true;
        } else if (call.args.is(i, "entriesread") && i + 1 < call.args.count()) {
          entriesRead = call.args.integer(++i);
        } else {
          throw new ErrorReply(
              "ERR unknown subcommand or wrong number of arguments for '"
                  + call.args.excerpt(1)
                  + "'. Try XGROUP HELP.");
        }
        if (entriesRead < ConsumerGroup.UNKNOWN) {
          throw new ErrorReply("ERR value for ENTRIESREAD must be positive or -1");
        }
      }
      return new Options(makesStream, entriesRead);
    }
  }

  private static StreamValue stream(Call call) {
    StreamValue stream = call.db.find(call.key(2), StreamValue.class);
    if (stream == null) {
      throw new ErrorReply(
          "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.");
    }
    return stream;
  }

  private static GroupEdit group(Call call) {
    stream(call);
    GroupEdit edit = GroupEdit.open(call, 2, 3);
    if (edit == null) {
      throw GroupEdit.noGroup(call);
    }
    return edit;
  }

  private static void create(Call call) {
    Options options = Options.parse(call, true);
    Key key = call.key(2);
    StreamValue old = options.makesStream ? call.db.find(key, StreamValue.class) : stream(call);
    StreamId last = old == null ? StreamId.MIN : old.state().lastId();
    StreamId id = call.args.is(4, "$") ? last : Ids.exact(call, 4);
    Key name = GroupEdit.name(call, 3);
    if (old != null && old.find(old.state().groups(), name) != null) {
      throw new ErrorReply("BUSYGROUP Consumer Group name already exists");
    }
    StreamValue stream = call.db.editOrCreate(key, StreamValue.class);
    stream.update(new ConsumerGroup(name.copy(), id, options.entriesRead));
    call.db.resized(key, stream);
    call.db.announce(EventClass.STREAM, "xgroup-create", key);
    call.reply.ok();
  }

  private static void setId(Call call) {
    Options options = Options.parse(call, false);
    GroupEdit edit = group(call);
    StreamId id = call.args.is(4, "$") ? edit.stream.state().lastId() : Ids.orEnd(call, 4);
    edit.update(edit.group().movedTo(id, options.entriesRead));
    edit.finish();
    call.db.announce(EventClass.STREAM, "xgroup-setid", edit.key);
    call.reply.ok();
  }

  private static void destroy(Call call) {
    stream(call);
    GroupEdit edit = GroupEdit.open(call, 2, 3);
    if (edit != null) {
      StreamState state = edit.stream.state();
      edit.stream.update(state.withGroups(state.groups().without(edit.group().key())));
      edit.finish();
      call.db.announce(EventClass.STREAM, "xgroup-destroy", edit.key);
    }
    call.reply.flag(edit != null);
  }

  private static void createConsumer(Call call) {
    GroupEdit edit = group(call);
    Key name = GroupEdit.name(call, 4);
    boolean isNew = edit.stream.find(edit.group().consumers(), name) == null;
    if (isNew) {
      edit.seen(name, false);
      edit.finish();
    }
    call.reply.flag(isNew);
  }

  private static void deleteConsumer(Call call) {
    GroupEdit edit = group(call);
    GroupConsumer consumer = edit.stream.find(edit.group().consumers(), GroupEdit.name(call, 4));
    if (consumer != null) {
      for (int i = 0; i < consumer.pending().size(); i++) {
        edit.acknowledge(edit.stream.at(consumer.pending(), i));
      }
      edit.update(edit.group().withoutConsumer(consumer.key()));
      edit.finish();
      call.db.announce(EventClass.STREAM, "xgroup-delconsumer", edit.key);
    }
    call.reply.integer(consumer == null ? 0 : consumer.pending().size());
  }
}
