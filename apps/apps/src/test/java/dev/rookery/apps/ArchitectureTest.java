package dev.rookery.apps;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses SERVICES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.rookery.apps", "dev.rookery.internal.apps");

    @Test
    void servicesUseOnlyThePublicApi() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAPackage("dev.rookery..internal..")
                        .and(not(resideInAPackage("dev.rookery.internal.apps"))))
                .check(SERVICES);
    }

    @Test
    void noServiceUsesAnother() {
        slices().matching("dev.rookery.apps.(*)..")
                .should()
                .notDependOnEachOther()
                .check(SERVICES);
    }
}
