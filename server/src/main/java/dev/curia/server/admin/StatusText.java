package dev.curia.server.admin;

import static java.lang.Boolean.parseBoolean;
import static java.lang.Long.parseLong;

import dev.curia.base.Text;
import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Version;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A status as a server gives it: a line for the cluster, then one for each member, with fields
 * parted by tabs. A later release may add fields at the end of a line.
 */
public final class StatusText {
  private StatusText() {}

  /** Writes the status. */
  public static String of(Status status) {
    StringBuilder text =
        new StringBuilder(
            line(
                "epoch",
                status.epoch(),
                status.name(),
                status.cluster(),
                status.serving(),
                status.quorum(),
                status.witnessed(),
                status.trouble(),
                status.version().curia(),
                status.version().machine(),
                status.witnessTrouble(),
                status.diverged(),
                status.memory().usedBytes(),
                status.memory().limitBytes(),
                status.memory().heapBytes(),
                status.memory().full(),
                status.sessions(),
                status.timers(),
                status.longLinks()));
    for (Status.Member member : status.members()) {
      Status.Figures figures = member.figures();
      text.append(
          line(
              member.name(),
              member.address(),
              member.voting(),
              member.reachable(),
              member.roundTripMicros(),
              member.listIsCurrent(),
              member.announcement(),
              member.clockErrorMicros(),
              figures.backlog(),
              figures.keys(),
              figures.dataBytes(),
              figures.decisions().fast(),
              figures.decisions().slow(),
              figures.decisions().retried(),
              figures.decisions().recovered(),
              member.supports().curia(),
              member.supports().machine()));
    }
    return text.toString();
  }

  static String line(Object... fields) {
    return Stream.of(fields)
        .map(field -> Text.printable(field.toString()))
        .collect(Collectors.joining("\t", "", "\n"));
  }

  /** Reads a status. */
  public static Status parse(String text) throws IOException {
    try {
      List<String[]> lines = text.lines().map(line -> line.split("\t", -1)).toList();
      String[] head = lines.get(0);
      List<Status.Member> members = lines.stream().skip(1).map(StatusText::member).toList();
      Status.Figures own =
          members.stream()
              .filter(member -> member.name().equals(head[2]))
              .map(Status.Member::figures)
              .findAny()
              .orElse(Status.Figures.NONE);
      return new Status(
          head[2],
          parseLong(head[3]),
          parseLong(head[1]),
          parseBoolean(head[4]),
          members,
          own.decisions(),
          own.keys(),
          Integer.parseInt(head[5]),
          parseBoolean(head[6]),
          head[7],
          version(head, 8),
          head.length > 10 ? head[10] : "",
          head.length > 11 && parseBoolean(head[11]),
          head.length > 15
              ? new Status.Memory(
                  parseLong(head[12]),
                  parseLong(head[13]),
                  parseLong(head[14]),
                  parseBoolean(head[15]))
              : Status.Memory.UNLIMITED,
          head.length > 18 ? parseLong(head[16]) : 0,
          head.length > 18 ? parseLong(head[17]) : 0,
          head.length > 18 && parseBoolean(head[18]));
    } catch (IndexOutOfBoundsException | NumberFormatException e) {
      throw new IOException("the server's status is cut short or malformed", e);
    }
  }

  private static Status.Member member(String[] fields) {
    long[] counts = Stream.of(fields).skip(8).limit(7).mapToLong(Long::parseLong).toArray();
    return new Status.Member(
        fields[0],
        fields[1],
        parseBoolean(fields[2]),
        parseBoolean(fields[3]),
        parseLong(fields[4]),
        parseBoolean(fields[5]),
        fields[6],
        parseLong(fields[7]),
        new Status.Figures(
            counts[0],
            counts[1],
            counts[2],
            new Status.Decisions(counts[3], counts[4], counts[5], counts[6])),
        version(fields, 15));
  }

  /** Release 0.1.0 ends its lines before the version. */
  private static Version version(String[] fields, int index) {
    return fields.length > index
        ? new Version(Integer.parseInt(fields[index]), Integer.parseInt(fields[index + 1]))
        : Version.FIRST;
  }
}
