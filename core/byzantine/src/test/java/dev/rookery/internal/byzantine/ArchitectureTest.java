package dev.rookery.internal.byzantine;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import dev.rookery.Architecture;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MODULE = Architecture.moduleOf(ByzantineReplica.class);

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.rookery.internal.(**)").should().beFreeOfCycles().check(MODULE);
    }

    @Test
    void theReplicaAndTheClientDoNoIo() {
        Architecture.noSocketsFilesThreadsClocksOrChance(resideInAPackage("dev.rookery.internal.byzantine"))
                .check(MODULE);
    }

    @Test
    void onlyVotingUsesBftSmart() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.Voting(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("bftsmart..")
                .check(MODULE);
    }

    @Test
    void nothingUsesJavaSerializationOrStaticMutableState() {
        Architecture.NO_JAVA_SERIALIZATION.check(MODULE);
        Architecture.NO_STATIC_MUTABLE_STATE.check(MODULE);
    }
}
