package dev.rookery;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.execution.Event;
import java.io.ObjectInputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CORE = Architecture.moduleOf(Client.class);

    @Test
    void internalPackagesHaveNoCycles() {
        slices().matching("dev.rookery.internal.(*)..")
                .should()
                .beFreeOfCycles()
                .check(CORE);
    }

    @Test
    void onlyTheHostsAndTheReaderOfSettingsTouchTheWorld() {
        Architecture.noSocketsFilesThreadsClocksOrChance(resideInAPackage("..internal..")
                        .and(resideOutsideOfPackages("..internal.host", "..internal.netty", "..internal.config")))
                .check(CORE);
    }

    @Test
    void protocolsKnowNothingOfWhatHostsThem() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.rookery", "..internal.host", "..internal.netty", "..internal.config")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..internal.host", "..internal.netty")
                .check(CORE);
    }

    @Test
    void stateKnowsNothingOfLogsSessionsOrConnections() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.state", "..internal.codec", "..internal.wire")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..internal.session", "..internal.net", "..internal.replica")
                .orShould()
                .dependOnClassesThat(resideInAPackage("..internal.engine")
                        .and(not(belongToAnyOf(Member.class, GroupConfiguration.class))))
                .check(CORE);
    }

    @Test
    void theClientsProtocolAndTheWireNeverDecodeAUsersType() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.client", "..internal.wire", "..internal.net", "..internal.session")
                .should()
                .dependOnClassesThat(resideInAnyPackage("..internal.codec", "..internal.state")
                        .and(not(equivalentTo(Event.class))))
                .check(CORE);
    }

    @Test
    void jacksonStaysInTheCodecAndTheReaderOfSettings() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..internal.codec", "..internal.config")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.fasterxml..")
                .check(CORE);
    }

    @Test
    void nothingUsesJavaSerializationOrStaticMutableState() {
        Architecture.NO_JAVA_SERIALIZATION.check(CORE);
        Architecture.NO_STATIC_MUTABLE_STATE.check(CORE);
    }

    @Test
    @SuppressWarnings("unused") // Only the rules look at these records.
    void theRulesCatchWhatTheyForbid() {
        record Clocked() {
            long now() {
                return System.nanoTime();
            }
        }
        record Threaded(Thread thread) {}
        record Serial(ObjectInputStream in) {}
        record Cached() {
            static final List<String> SEEN = new ArrayList<>();
        }
        ArchRule unworldly = Architecture.noSocketsFilesThreadsClocksOrChance(alwaysTrue());

        assertThat(breaks(Clocked.class, unworldly)).isTrue();
        assertThat(breaks(Threaded.class, unworldly)).isTrue();
        assertThat(breaks(Serial.class, Architecture.NO_JAVA_SERIALIZATION)).isTrue();
        assertThat(breaks(Cached.class, Architecture.NO_STATIC_MUTABLE_STATE)).isTrue();
    }

    private static boolean breaks(Class<?> type, ArchRule rule) {
        return rule.evaluate(new ClassFileImporter().importClasses(type)).hasViolation();
    }
}
