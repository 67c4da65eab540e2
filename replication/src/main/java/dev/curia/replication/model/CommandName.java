package dev.curia.replication.model;

import dev.curia.replication.caesar.model.Ids;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Names one command for good, as in {@code 7f3a9c12-0-1-523-1}.
 *
 * @param cluster a hash of its cluster's id, so that the name means nothing after a restore
 * @param epoch its epoch
 * @param batch its batch's id
 * @param number its place in the batch, from 1
 */
public record CommandName(int cluster, long epoch, long batch, int number)
    implements Supplier<String> {
  private static final Pattern FORM =
      Pattern.compile("(\\p{XDigit}{8})-(\\d{1,18})-([0-6])-(\\d{1,18})-(\\d{1,9})");

  /** Reads a name as it is printed. */
  public static CommandName parse(String text) {
    var parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not the name of a command, which looks like 7f3a9c12-0-1-523-1");
    }
    return new CommandName(
        Integer.parseUnsignedInt(parts.group(1), 16),
        Long.parseLong(parts.group(2)),
        Ids.of(Integer.parseInt(parts.group(3)), Long.parseLong(parts.group(4))),
        Integer.parseInt(parts.group(5)));
  }

  @Override
  public String get() {
    return toString();
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%08x-%d-%d-%d-%d",
        cluster,
        epoch,
        Ids.proposer(batch),
        Ids.seq(batch),
        number);
  }
}
