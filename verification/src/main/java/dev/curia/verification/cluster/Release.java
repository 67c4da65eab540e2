package dev.curia.verification.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Which build of Curia a process runs. */
enum Release {
  /** The code under test. */
  CURRENT,
  /** Release 0.1.0, in the directory that the property {@code curia.firstRelease} names. */
  FIRST;

  /** The command of this release, given that of the code under test. */
  List<String> program(List<String> current) {
    if (this == CURRENT) {
      return current;
    }
    String home = System.getProperty("curia.firstRelease", "");
    Path jar = Path.of(home, "cli/target/curia.jar");
    if (home.isEmpty() || !Files.exists(jar)) {
      throw new IllegalStateException(
          "run scripts/build-release e585f66 DIR, and pass -Dcuria.firstRelease=DIR");
    }
    List<String> options = new ArrayList<>(Curia.LIGHT_JVM);
    options.addAll(List.of("-cp", jar + ":" + jar.resolveSibling("lib") + "/*"));
    return Curia.inJvm(options);
  }
}
