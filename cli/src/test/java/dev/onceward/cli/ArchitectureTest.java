package dev.onceward.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Lives here because the command line sees every module. */
class ArchitectureTest {
  private static final String CORE = "core";
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/testservers/"))
          .importPackages("dev.onceward");

  @Test
  void importsPointOnlyTowardCore() {
    assertThat(PRODUCT).extracting(ArchitectureTest::module).contains(CORE, "jdbc", "cli");
    for (JavaClass type : PRODUCT) {
      if (!module(type).equals("cli")) {
        Set<String> used =
            type.getDirectDependenciesFromSelf().stream()
                .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                .filter(target -> target.getName().startsWith("dev.onceward."))
                .map(ArchitectureTest::module)
                .collect(Collectors.toSet());
        assertThat(used).as("modules used by %s", type.getName()).isSubsetOf(CORE, module(type));
      }
    }
  }

  @Test
  void coreAndTheSqlStoreNeedNoDriverAndNoFramework() {
    classes()
        .that(resideInAnyPackage("dev.onceward", "dev.onceward.internal..", "dev.onceward.jdbc.."))
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.onceward..",
            "java..",
            "javax.sql",
            "com.fasterxml.uuid..",
            "com.github.benmanes.caffeine..",
            "org.jspecify..",
            "org.slf4j",
            "tools.jackson.core..")
        .check(PRODUCT);
  }

  @Test
  void theMonitorNeedsOnlyMicrometer() {
    classes()
        .that()
        .resideInAPackage("dev.onceward.micrometer")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.onceward..", "java..", "io.micrometer..", "org.jspecify..", "org.slf4j")
        .check(PRODUCT);
  }

  @Test
  void onlyTheMainClassIsPublic() {
    classes()
        .that()
        .resideInAPackage("dev.onceward.cli")
        .and()
        .arePublic()
        .and()
        .areTopLevelClasses()
        .should()
        .be(Main.class)
        .check(PRODUCT);
  }

  private static String module(JavaClass type) {
    String[] steps = type.getPackageName().split("\\.", -1);
    return steps.length == 2 || steps[2].equals("internal") ? CORE : steps[2];
  }
}
