package dev.curia.redis.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.budget.Budget;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  private static boolean matches(String pattern, String text) {
    return new Glob(pattern.getBytes(ISO_8859_1), Budget.NONE).matches(text.getBytes(ISO_8859_1));
  }

  @ParameterizedTest
  @CsvSource({
    "h?llo, hello, hllo",
    "h*llo, hllo, hello!",
    "*ab*ab, aabab, abba",
    "h[ae]llo, hallo, hillo",
    "h[^e]llo, hallo, hello",
    "h[c-a]llo, hbllo, hdllo",
    "a\\*, a*, ab",
    "[\\]], ], \\",
    "a[bc, ab, a"
  })
  void aPatternMatchesOneTextAndNotTheOther(String pattern, String matching, String other) {
    assertThat(matches(pattern, matching)).isTrue();
    assertThat(matches(pattern, other)).isFalse();
  }

  @Test
  void manyStarsDoNotTakeExponentialTime() {
    assertThat(matches("a*".repeat(1000) + "b", "a".repeat(10_000))).isFalse();
  }
}
