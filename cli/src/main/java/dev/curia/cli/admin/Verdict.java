package dev.curia.cli.admin;

import dev.curia.replication.machine.Status;
import java.util.ArrayList;
import java.util.List;

/**
 * What a status comes to.
 *
 * @param level how bad it is
 * @param failuresTolerated how many more replicas may fail with no loss of service
 * @param summary that, in one sentence
 * @param notes what else a person should know
 */
public record Verdict(Level level, int failuresTolerated, String summary, List<String> notes) {

  /** The levels, with the exit codes that monitoring plugins use. */
  public enum Level {
    HEALTHY(0),
    DEGRADED(1),
    UNAVAILABLE(2);

    final int exitCode;

    Level(int exitCode) {
      this.exitCode = exitCode;
    }
  }

  /** Judges the cluster as this replica sees it. */
  public static Verdict of(Status status) {
    if (!status.serving()) {
      return unavailable(status.name() + " does not serve: " + status.trouble());
    }
    List<String> notes = new ArrayList<>();
    for (Status.Member member : status.members()) {
      if (!member.reachable() || !member.voting()) {
        notes.add(member.name() + " is " + stateOf(member) + ".");
      }

      if (member.reachable()
          && Math.abs(member.clockErrorMicros()) > Status.MAX_CLOCK_ERROR_MICROS) {
        notes.add("The clock of " + member.name() + " is over a second off.");
      }
    }
    if (!status.witnessTrouble().isEmpty()) {
      notes.add("The witness is no help: " + status.witnessTrouble() + ".");
    }
    if (status.diverged()) {
      notes.add("The replicas' data differs, and no rebuild puts that right. See 'curia verify'.");
    }
    Level level = notes.isEmpty() ? Level.HEALTHY : Level.DEGRADED;
    // It takes a rolling restart to mend these, and each step of that waits for a healthy cluster.
    status.members().stream()
        .filter(member -> !member.listIsCurrent())
        .forEach(member -> notes.add(member.name() + " was started with an outdated --cluster."));
    long live = status.members().stream().filter(each -> each.voting() && each.reachable()).count();
    int spare = (int) Math.max(0, live - status.quorum());
    String summary =
        "%s: %d of %d replicas vote%s. The cluster can take %s."
            .formatted(
                level == Level.HEALTHY ? "Healthy" : "Degraded",
                live,
                status.members().size(),
                status.witnessed() && status.witnessTrouble().isEmpty() ? ", with a witness" : "",
                spare == 0
                    ? "no more failures"
                    : spare == 1 ? "1 more failure" : spare + " more failures");
    return new Verdict(level, spare, summary, notes);
  }

  static Verdict unavailable(String why) {
    return new Verdict(Level.UNAVAILABLE, 0, "Unavailable: " + why + ".", List.of());
  }

  static String stateOf(Status.Member member) {
    if (!member.reachable()) {
      return member.voting() ? "unreachable" : "invited";
    }
    return member.voting() ? "voting" : "joining";
  }
}
