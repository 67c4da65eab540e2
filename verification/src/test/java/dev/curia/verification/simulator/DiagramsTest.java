package dev.curia.verification.simulator;

import static dev.curia.verification.simulator.ScriptedCluster.any;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.wire.PeerMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The diagrams on the protocol's page are those of real runs. */
class DiagramsTest {
  final ScriptedCluster script = new ScriptedCluster();

  @BeforeEach
  void launch() {
    script.launch(3);
  }

  @Test
  void fastPath() throws IOException {
    write(script.a);
    script.pass(5);
    requireOnThePage();
  }

  @Test
  void retry() throws IOException {
    script.delay("a", "bc", any(Message.Propose.class).or(any(Message.Vote.class)), 3);
    write(script.a);
    script.pass(1);
    write(script.b);
    script.pass(50);
    requireOnThePage();
  }

  @Test
  void recovery() throws IOException {
    script.lose("a", "c", sent -> sent instanceof PeerMessage.Ordering);
    script.lose("b", "a", sent -> true);
    write(script.a);
    script.pass(1);
    script.cluster.crash(script.a, false);
    script.pass(5);
    requireOnThePage();
  }

  private void write(Machine at) {
    script.clients.submit(at.incarnation, 0, 1);
  }

  private void requireOnThePage() throws IOException {
    String page = Files.readString(Path.of(System.getProperty("curia.root"), "docs/protocol.md"));
    String diagram = "```mermaid\n" + script.trace.diagram() + "```";
    assertThat(page.contains(diagram)).as("docs/protocol.md should show%n%s%n", diagram).isTrue();
  }
}
