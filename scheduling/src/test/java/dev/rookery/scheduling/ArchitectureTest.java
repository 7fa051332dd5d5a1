package dev.rookery.scheduling;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String API = "dev.rookery.scheduling";
    private static final String INTERNAL = "dev.rookery.internal.scheduling";
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.rookery");

    @Test
    void theModuleNeedsOnlyJcToolsAndDoesNoInputOrOutput() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(API, INTERNAL, "java.lang..", "java.util..", "org.jctools.queues", "org.jspecify..")
                .check(MAIN);
    }

    @Test
    void theApiShowsNoInternalType() {
        assertThat(MAIN.stream()
                        .filter(type -> type.getPackageName().equals(API))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream()))
                .isNotEmpty()
                .noneMatch(type -> type.getPackageName().equals(INTERNAL));
    }

    @Test
    void onlyTheSystemsSensesReadAClockAndNothingDrawsRandomNumbers() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.SystemSenses")
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .dependOnClassesThat()
                .haveSimpleNameContaining("Random")
                .check(MAIN);
    }

    @Test
    void onlyTheThreadedDriverKnowsOfThreads() {
        noClasses()
                .that()
                .resideInAPackage(INTERNAL)
                .and()
                .haveNameNotMatching(".*\\.(ThreadedScheduler|Sleepers|SystemSenses)")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class)
                .check(MAIN);
    }

    @Test
    void everyStaticFieldIsFinal() {
        fields().that().areStatic().should().beFinal().check(MAIN);
    }
}
