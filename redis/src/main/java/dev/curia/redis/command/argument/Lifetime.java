package dev.curia.redis.command.argument;

import dev.curia.redis.command.Call;
import dev.curia.redis.data.Value;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import org.jspecify.annotations.Nullable;

/** The options that give a deadline, or else one keyword, as SET and GETEX have them. */
public final class Lifetime {
  private final String keyword;
  public boolean hasKeyword;
  public @Nullable Deadline form;
  public int place;

  public Lifetime(String keyword) {
    this.keyword = keyword;
  }

  /** Returns the place of the option's last argument. */
  public int parse(Request args, int index) {
    if (args.is(index, keyword) && form == null) {
      hasKeyword = true;
      return index;
    }
    Deadline named = Deadline.named(args, index);
    if (hasKeyword || (form != null && form != named) || index + 1 == args.count()) {
      throw ErrorReply.syntax();
    }
    form = named;
    place = index + 1;
    return place;
  }

  public long deadlineMillis(Call call, String command) {
    return form == null ? Value.FOREVER : form.positive(call, place, command);
  }
}
