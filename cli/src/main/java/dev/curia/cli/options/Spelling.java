package dev.curia.cli.options;

import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Guesses the word that a slip of the fingers stands for. */
public final class Spelling {
  static final int MAX_SLIPS = 2;

  private Spelling() {}

  /** The known word that is nearest, if it is near. */
  public static @Nullable String meant(String typed, Stream<String> known) {
    return known
        .filter(word -> distance(typed, word) <= Math.min(MAX_SLIPS, word.length() / 2))
        .min(Comparator.comparingInt(word -> distance(typed, word)))
        .orElse(null);
  }

  static int distance(String typed, String word) {
    return LevenshteinDistance.getDefaultInstance().apply(typed.toLowerCase(Locale.ROOT), word);
  }
}
