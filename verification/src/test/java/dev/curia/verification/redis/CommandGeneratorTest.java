package dev.curia.verification.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.client.Clients;
import dev.curia.redis.command.Command;
import dev.curia.redis.command.table.CommandTable;
import dev.curia.redis.resp.ErrorReply;
import dev.curia.redis.resp.Request;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CommandGeneratorTest {
  private static final int REQUESTS = 30_000;

  @Test
  void everyCommandOfTheStateMachineIsGeneratedAndSomeRequestsAreWrong() {
    CommandGenerator generator = CommandGenerator.everything(new Random(1));
    Set<String> generated = new HashSet<>();
    int wrong = 0;
    for (int i = 0; i < REQUESTS; i++) {
      List<byte[]> words =
          generator.next().stream().map(word -> word.getBytes(ISO_8859_1)).toList();
      try {
        generated.add(Clients.COMMANDS.resolve(Request.of(words)).name());
      } catch (ErrorReply refused) {
        wrong++;
      }
    }
    assertThat(generated)
        .containsAll(CommandTable.DATA.commands().stream().map(Command::name).toList());
    assertThat(wrong).isBetween(REQUESTS / 100, REQUESTS / 10);
  }
}
