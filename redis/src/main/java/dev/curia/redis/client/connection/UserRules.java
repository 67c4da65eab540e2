package dev.curia.redis.client.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.acl.User;
import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Readies ACL SETUSER for the log, which must never hold a password. */
final class UserRules {
  private static final int MAX_BYTES = 64 << 10;

  /**
   * Redis's commands that Curia lacks. Rules may name them, so that a user can be copied as it is.
   */
  private static final Set<String> ABSENT =
      Set.of(
          """
          acl|load asking bgrewriteaof bgsave client|pause client|unpause cluster
          command|getkeysandflags config|rewrite debug failover fcall fcall_ro function|delete
          function|dump function|kill function|list function|load function|restore function|stats
          geoadd geodist geohash geopos georadius georadius_ro georadiusbymember georadiusbymember_ro
          geosearch geosearchstore lastsave latency lolwut memory|doctor memory|malloc-stats
          memory|purge memory|stats migrate module pfadd pfcount pfdebug pfmerge pfselftest psync
          readonly readwrite replconf replicaof restore-asking save script|debug shutdown slaveof sync\
          """
              .split("\\s+", -1));

  private UserRules() {}

  /**
   * The request with its passwords hashed. Only here are all commands known, so their names are
   * checked too.
   */
  static Request prepare(Request request, CommandTable commands, Budget budget) {
    if (request.encodedLength() > MAX_BYTES) {
      throw new ErrorReply("ERR ACL SETUSER may have 64 KiB at most");
    }
    List<byte[]> words = new ArrayList<>();
    for (int i = 0; i < request.count(); i++) {
      String word = request.text(i);
      if (i > 2 && (word.startsWith(">") || word.startsWith("<"))) {
        word =
            (word.startsWith(">") ? "#" : "!") + User.hash(word.substring(1).getBytes(ISO_8859_1));
      } else if (i > 2) {
        for (String rule : word.split(" ", -1)) {
          budget.spend(20 * Cost.MICROSECOND);
          check(word, rule.replaceAll("^\\(|\\)$", ""), commands);
        }
      }
      words.add(word.getBytes(ISO_8859_1));
    }
    return Request.of(words);
  }

  private static void check(String modifier, String rule, CommandTable commands) {
    if (rule.startsWith(">") || rule.startsWith("<")) {
      throw User.refusal("(redacted)", "Syntax error");
    } else if (!rule.matches("[+-][^@].*")) {
      return;
    }
    String name = rule.substring(1).toLowerCase(Locale.ROOT);
    String[] parts = name.split("\\|", -1);
    if (ABSENT.contains(name) || ABSENT.contains(parts[0])) {
      return;
    } else if (parts.length > 2 && commands.isContainer(parts[0])) {
      throw User.refusal(modifier, "Allowing first-arg of a subcommand is not supported");
    }
    boolean isFirstArgument =
        parts.length == 2
            && rule.startsWith("+")
            && !parts[1].isEmpty()
            && !commands.isContainer(parts[0]);
    if (!commands.has(isFirstArgument ? parts[0] : name)) {
      throw User.refusal(modifier, "Unknown command or category name in ACL");
    }
  }
}
