package dev.curia.redis;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.client.Clients;
import dev.curia.redis.command.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the manual's table equal to the command table. {@code -Dcuria.updateDocs} rewrites it. */
class CommandsPageTest {
  private static final Path PAGE = Path.of(System.getProperty("curia.root"), "docs", "commands.md");
  private static final String HEAD = "| Group | Commands |\n|---|---|\n";

  private static String table() {
    StringBuilder table = new StringBuilder(HEAD);
    Clients.COMMANDS.commands().stream()
        .collect(groupingBy(Command::group, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (group, commands) -> table.append("| " + group + " | " + titles(commands) + " |\n"));
    return table.toString();
  }

  private static String titles(List<Command> commands) {
    return commands.stream()
        .map(Command::title)
        .filter(title -> !title.endsWith(" HELP"))
        .sorted()
        .collect(joining(", "));
  }

  @Test
  void thePageListsExactlyTheCommandsThatExist() throws IOException {
    String page = Files.readString(PAGE);
    int start = page.indexOf(HEAD);
    String wanted =
        page.substring(0, start) + table() + page.substring(page.indexOf("\n\n", start) + 1);
    if (Boolean.getBoolean("curia.updateDocs")) {
      Files.writeString(PAGE, wanted);
    }
    assertThat(PAGE).as("-Dcuria.updateDocs rewrites the table").hasContent(wanted);
  }
}
