package dev.rookery.scheduling;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String API = "dev.rookery.scheduling";
    private static final String INTERNAL = "dev.rookery.internal.scheduling";
    private static final String ALL_INTERNAL = INTERNAL + "..";
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/internal/testsupport/"))
            .importPackages("dev.rookery");

    @Test
    void theModuleNeedsOnlyJcToolsAndDoesNoInputOrOutput() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        API, ALL_INTERNAL, "java.lang..", "java.util..", "org.jctools.queues", "org.jspecify..")
                .check(MAIN);
    }

    @Test
    void thePackagesHaveNoCyclesBelowTheFacade() {
        slices().assignedFrom(new PackagesAndFacade()).should().beFreeOfCycles().check(MAIN);
    }

    @Test
    void theApiShowsNoInternalType() {
        assertThat(MAIN.stream()
                        .filter(type -> type.getPackageName().equals(API))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream()))
                .isNotEmpty()
                .noneMatch(type -> type.getPackageName().startsWith(INTERNAL));
    }

    @Test
    void onlyTheRealSystemProbeReadsAClockAndNothingDrawsRandomNumbers() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.RealSystemProbe")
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
                .resideInAPackage(ALL_INTERNAL)
                .and()
                .haveNameNotMatching(".*\\.(ThreadedScheduler|WorkerParking|RealSystemProbe)")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class)
                .check(MAIN);
    }

    @Test
    void everyStaticFieldIsFinal() {
        fields().that().areStatic().should().beFinal().check(MAIN);
    }

    /** A slice for each package, and one for {@link Schedulers} and its argument {@link RequestClasses}. */
    private static final class PackagesAndFacade implements SliceAssignment {
        @Override
        public SliceIdentifier getIdentifierOf(JavaClass type) {
            if (belongToAnyOf(Schedulers.class, RequestClasses.class).test(type)) {
                return SliceIdentifier.of("facade");
            }
            return type.getPackageName().startsWith("dev.rookery")
                    ? SliceIdentifier.of(type.getPackageName())
                    : SliceIdentifier.ignore();
        }

        @Override
        public String getDescription() {
            return "the packages and the facade";
        }
    }
}
