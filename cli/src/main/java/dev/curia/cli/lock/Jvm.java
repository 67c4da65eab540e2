package dev.curia.cli.lock;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines for the small helper JVMs. */
final class Jvm {
  private Jvm() {}

  /** Returns the words of {@code wrapper}, followed by those that run this class. */
  static List<String> command(List<String> wrapper, Class<?> main, List<String> arguments) {
    List<String> words = new ArrayList<>(wrapper);
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(
        List.of(
            "-Xrs", "-XX:-UsePerfData", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmn4m"));
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    words.addAll(arguments);
    return words;
  }
}
