package dev.curia.verification.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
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
    Path launcher = Path.of(home, "cli/target/bin/curia");
    if (home.isEmpty() || !Files.exists(launcher)) {
      throw new IllegalStateException(
          "run scripts/build-release e585f66 DIR, and pass -Dcuria.firstRelease=DIR");
    }
    return Curia.through(launcher, Curia.LIGHT_JVM);
  }
}
