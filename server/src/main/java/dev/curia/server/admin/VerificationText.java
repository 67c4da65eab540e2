package dev.curia.server.admin;

import dev.curia.replication.machine.Verification;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.TreeMap;

/**
 * A verification as a server gives it: a line for each member, with its name, its digest or a dash,
 * and whether it is outvoted, parted by tabs.
 */
public final class VerificationText {
  private static final String UNHEARD = "-";

  private VerificationText() {}

  /** Writes the verification. */
  public static String of(Verification verification) {
    StringBuilder text = new StringBuilder();
    verification
        .digests()
        .forEach((name, digest) ->
            text.append(
                StatusText.line(
                    name,
                    HexFormat.of().toHexDigits(digest),
                    verification.outvoted().contains(name))));
    verification.unheard().forEach(name -> text.append(StatusText.line(name, UNHEARD, false)));
    return text.toString();
  }

  /** Reads a verification. */
  public static Verification parse(String text) throws IOException {
    Verification parsed = new Verification(new TreeMap<>(), new ArrayList<>(), new ArrayList<>());
    try {
      for (String line : text.lines().toList()) {
        String[] fields = line.split("\t", -1);
        if (fields[1].equals(UNHEARD)) {
          parsed.unheard().add(fields[0]);
        } else {
          parsed.digests().put(fields[0], HexFormat.fromHexDigitsToLong(fields[1]));
        }
        if (Boolean.parseBoolean(fields[2])) {
          parsed.outvoted().add(fields[0]);
        }
      }
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw new IOException("the server's answer is cut short or malformed", e);
    }
    return parsed;
  }
}
