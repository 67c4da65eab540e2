package dev.curia.verification;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayeringTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.curia.replication", "dev.curia.redis", "dev.curia.diskpaxos");

  private static final String[] DETERMINISTIC = {
    "..replication.node..",
    "..replication.caesar..",
    "..replication.log..",
    "..replication.store..",
    "..replication.machine..",
    "..redis.machine..",
    "..redis.command..",
    "..redis.data..",
    "..redis.lua..",
    "..diskpaxos.synod..",
    "..diskpaxos.layout..",
    "..diskpaxos.table.."
  };

  @Test
  void eachLayerOfTheLibraryUsesOnlyThoseBelowIt() {
    mayUse("host", "node", "caesar", "log", "machine");
    mayUse("node", "caesar", "log", "store", "machine");
    mayUse("caesar", "machine");
    mayUse("log", "machine");
    mayUse("store", "machine");
    mayUse("machine");
  }

  private static void mayUse(String... layerAndLower) {
    String[] allowed =
        Stream.of(layerAndLower)
            .map(name -> "dev.curia.replication." + name)
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(allowed[0])
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.curia.replication..").and(not(resideInAnyPackage(allowed))))
        .check(CODE);
  }

  @Test
  void theServerUsesOnlyThePublicApiOfTheLibrary() {
    noClasses()
        .that()
        .resideInAPackage("dev.curia.redis..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.curia.replication..")
                .and(
                    not(
                        resideInAnyPackage(
                            "dev.curia.replication", "dev.curia.replication.machine"))))
        .check(CODE);
  }

  @Test
  void modulesFormNoCycle() {
    slices().matching("dev.curia.(*)..").should().beFreeOfCycles().check(CODE);
  }

  @Test
  void protocolCodeHasNoIoOrThreads() {
    noClasses()
        .that()
        .resideInAnyPackage(DETERMINISTIC)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.net..",
            "java.nio.file..",
            "java.nio.channels..",
            "java.util.concurrent",
            "io.netty..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, File.class, SecureRandom.class)
        .check(CODE);
  }

  @Test
  void protocolCodeHasNoClockOrChance() {
    noClasses()
        .that()
        .resideInAnyPackage(DETERMINISTIC)
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(Math.class, "random")
        .orShould()
        .callConstructor(Random.class)
        .orShould()
        .callConstructor(SplittableRandom.class)
        .check(CODE);
  }
}
