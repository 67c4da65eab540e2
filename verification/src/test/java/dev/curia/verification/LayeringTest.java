package dev.curia.verification;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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
    "..redis.budget..",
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

  /** The few that are left out hold no more than the table and its settings, or a bounded cache. */
  @Test
  void commandsUseOnlyCollectionsThatAreCharged() {
    noClasses()
        .that()
        .resideInAPackage("..redis.command..")
        .and()
        .haveNameNotMatching(".*\\.(CommandTable|Settings|Scripts|ScriptCommands)(\\$.*)?")
        .should()
        .callConstructorWhere(
            target(owner(assignableTo(Collection.class).or(assignableTo(Map.class)))))
        .orShould()
        .callMethodWhere(
            target(nameMatching("toList|collect|sorted"))
                .and(target(owner(assignableTo(Stream.class))))
                .or(target(nameMatching("sort")).and(target(owner(assignableTo(List.class))))))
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
