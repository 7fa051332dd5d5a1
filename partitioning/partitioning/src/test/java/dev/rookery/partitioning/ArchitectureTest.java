package dev.rookery.partitioning;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import dev.rookery.Architecture;
import dev.rookery.internal.multipartition.provider.MultiPartitionProvider;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PARTITIONING = Architecture.moduleOf(MultiPartitionProvider.class);

    @Test
    void theProtocolTouchesTheWorldOnlyThroughItsReplica() {
        Architecture.noSocketsFilesThreadsClocksOrChance(resideInAPackage("..internal.."))
                .check(PARTITIONING);
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..internal.server", "..internal.netty", "..internal.consensus", "com.fasterxml..")
                .check(PARTITIONING);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.rookery.internal.(**)").should().beFreeOfCycles().check(PARTITIONING);
    }

    @Test
    void tasksHoldNothingOfTheEventLoopsState() {
        Architecture.TASKS_HOLD_NO_LOOP_STATE.check(PARTITIONING);
    }

    @Test
    void nothingUsesJavaSerializationOrStaticMutableState() {
        Architecture.NO_JAVA_SERIALIZATION.check(PARTITIONING);
        Architecture.NO_STATIC_MUTABLE_STATE.check(PARTITIONING);
    }
}
