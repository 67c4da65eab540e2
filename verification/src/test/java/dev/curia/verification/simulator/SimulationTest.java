package dev.curia.verification.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulationTest {
  private record Result(int exitCode, String output) {}

  private static Result simulate(String arguments) {
    StringWriter output = new StringWriter();
    int exitCode = Campaign.command(new PrintWriter(output, true)).execute(arguments.split(" "));
    return new Result(exitCode, output.toString());
  }

  @Test
  void aShortCampaignOfEveryProfileIsClean() {
    Result result = simulate("--runs 900 --first-seed 1 --any-coverage");
    assertThat(result.output()).contains("900 runs clean", " RECOVERED", " SNAPSHOT_INSTALLED");
    assertThat(result.exitCode()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aSeedFixesEveryStepAndEveryByteSent(Profile profile) {
    String previous = "";
    for (int seed = 1; seed <= 5; seed++) {
      String arguments = "--profile " + profile + " --replay " + seed;
      String trace = simulate(arguments).output();
      assertThat(trace).contains(" runs ", "checksum of all frames").isNotEqualTo(previous);
      assertThat(simulate(arguments).output()).isEqualTo(trace);
      previous = trace;
    }
  }

  @Test
  void aCampaignThatMissesARareBranchFails() {
    Result result = simulate("--runs 1 --profile witness");
    assertThat(result.output()).contains("FAILED: never reached");
    assertThat(result.exitCode()).isEqualTo(3);
  }

  @Test
  void aReplayCanBeDrawn() {
    assertThat(simulate("--replay 9 --diagram").output())
        .startsWith("sequenceDiagram\n  participant a\n")
        .contains("->>", ": PROPOSE ");
  }
}
