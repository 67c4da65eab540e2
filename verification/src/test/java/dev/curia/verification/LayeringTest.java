package dev.curia.verification;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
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
          .withImportOption(location -> !location.contains("/etcd/proto/"))
          .importPackages(
              "dev.curia.base",
              "dev.curia.diskpaxos",
              "dev.curia.replication",
              "dev.curia.testkit",
              "dev.curia.lua",
              "dev.curia.server",
              "dev.curia.redis",
              "dev.curia.etcd",
              "dev.curia.cli");

  /** The library's packages from the bottom up, as CONTRIBUTING.md lists them. */
  private static final List<String> LIBRARY =
      List.of(
          "machine",
          "change",
          "codec",
          "server",
          "store",
          "log",
          "caesar.model",
          "caesar",
          "model",
          "wire",
          "platform",
          "journal",
          "peers",
          "epoch",
          "apply",
          "requests",
          "image",
          "checkpoint",
          "directory",
          "audit",
          "members",
          "execution",
          "node",
          "config",
          "time",
          "net",
          "host");

  private static final String[] DETERMINISTIC =
      Stream.concat(
              LIBRARY.subList(0, LIBRARY.indexOf("node") + 1).stream().map(LayeringTest::inLibrary),
              Stream.of(
                  "..redis.machine..",
                  "..redis.budget..",
                  "..redis.command..",
                  "..redis.data..",
                  "..redis.events..",
                  "..redis.acl..",
                  "..redis.collection..",
                  "..redis.key..",
                  "..redis.rdb..",
                  "..redis.stream..",
                  "..curia.lua..",
                  "..etcd.machine..",
                  "..etcd.store..",
                  "..etcd.auth..",
                  "..etcd.watch..",
                  "..diskpaxos.synod..",
                  "..diskpaxos.layout..",
                  "..diskpaxos.table.."))
          .toArray(String[]::new);

  private static String inLibrary(String name) {
    return "dev.curia.replication." + name;
  }

  private static String[] library(List<String> names) {
    return names.stream().map(LayeringTest::inLibrary).toArray(String[]::new);
  }

  @Test
  void eachPackageOfTheLibraryUsesOnlyThoseBelowIt() {
    for (int layer = 0; layer < LIBRARY.size(); layer++) {
      mayUse(
          inLibrary(LIBRARY.get(layer)),
          "dev.curia.replication..",
          library(LIBRARY.subList(0, layer + 1)));
    }
  }

  @Test
  void theOrderingKnowsNothingOfWhatItOrders() {
    mayUse("..caesar..", "dev.curia.replication..", "..caesar..", inLibrary("machine"));
  }

  @Test
  void theServerAndTheCommandUseOnlyExportedPackages() {
    List<String> exported =
        new ArrayList<>(
            List.of(library(List.of("machine", "change", "codec", "config", "server"))));
    exported.addAll(
        List.of(
            "dev.curia.base",
            "dev.curia.diskpaxos",
            "dev.curia.replication",
            "dev.curia.lua",
            "dev.curia.lua.host",
            "dev.curia.redis",
            "dev.curia.server..",
            "dev.curia.redis.migration"));
    for (String user :
        List.of("dev.curia.server..", "dev.curia.redis..", "dev.curia.etcd..", "dev.curia.cli..")) {
      // Only the command uses the module for etcd, which is not published.
      if (user.equals("dev.curia.cli..")) {
        exported.add("dev.curia.etcd..");
      }
      mayUse(
          user,
          "dev.curia..",
          Stream.concat(exported.stream(), Stream.of(user)).toArray(String[]::new));
    }
  }

  private static void mayUse(String user, String among, String... allowed) {
    noClasses()
        .that()
        .resideInAPackage(user)
        .should()
        .dependOnClassesThat(resideInAnyPackage(among).and(not(resideInAnyPackage(allowed))))
        .check(CODE);
  }

  @Test
  void noPackageHasMuchOverTwentyFiles() {
    Map<String, Long> sizes =
        CODE.stream()
            .filter(type -> type.isTopLevelClass() && !type.getSimpleName().endsWith("-info"))
            .collect(groupingBy(JavaClass::getPackageName, counting()));
    assertThat(sizes)
        .isNotEmpty()
        .allSatisfy((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(22));
  }

  /** The few that are left out hold no more than the table and its settings, or a bounded cache. */
  @Test
  void commandsUseOnlyCollectionsThatAreCharged() {
    noClasses()
        .that()
        .resideInAPackage("..redis.command..")
        .and()
        .haveNameNotMatching(".*\\.(CommandTable|ConfigCommands|Scripts|ScriptCommands)(\\$.*)?")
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
  void packagesFormNoCycle() {
    slices().matching("dev.curia.(**)").should().beFreeOfCycles().check(CODE);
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
