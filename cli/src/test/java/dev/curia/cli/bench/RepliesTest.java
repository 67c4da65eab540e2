package dev.curia.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RepliesTest {
  @Test
  void repliesEndInTheSamePlacesHoweverTheBytesArrive() {
    byte[] bytes =
        "+OK|:-12|$-1|$0||$6|-x|*1|*0|*-1|-OOM full|*2|*1|-ERR inside|$1|v|+1 more|"
            .replace("|", "\r\n")
            .getBytes(UTF_8);
    for (int piece = 1; piece <= bytes.length; piece++) {
      Replies replies = new Replies();
      List<String> errors = new ArrayList<>();
      for (int offset = 0; offset < bytes.length; offset += piece) {
        ByteBuffer in = ByteBuffer.wrap(bytes, offset, Math.min(piece, bytes.length - offset));
        while (replies.next(in)) {
          errors.add(replies.takeError());
        }
      }
      assertThat(errors)
          .containsExactly(
              null, null, null, null, null, null, null, "OOM full", "ERR inside", null);
    }
  }
}
