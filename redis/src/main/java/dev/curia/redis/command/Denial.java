package dev.curia.redis.command;

import dev.curia.redis.resp.ErrorReply;
import java.util.Locale;

/**
 * Why a user may not run a request.
 *
 * @param object the command, key or channel
 */
public record Denial(Reason reason, String user, String object) {
  /** In the order in which they are checked. */
  public enum Reason {
    COMMAND,
    KEY,
    CHANNEL;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** What ACL DRYRUN says. */
  public String explanation() {
    return "User %s has no permissions to %s the '%s' %s"
        .formatted(user, reason == Reason.COMMAND ? "run" : "access", object, reason.word());
  }

  public ErrorReply error(Call.Origin origin) {
    String why =
        reason == Reason.COMMAND ? explanation() : "No permissions to access a " + reason.word();
    return new ErrorReply(
        switch (origin) {
          case CLIENT -> "NOPERM " + why;
          case SCRIPT -> "ERR ACL failure in script: " + why;
          case TRANSACTION ->
              "NOPERM The user's rules have changed since the command was queued: " + why;
        });
  }
}
