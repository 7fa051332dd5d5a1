package dev.rookery;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.execution.Event;
import java.io.ObjectInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CORE = Architecture.moduleOf(Client.class);

    /** The packages that may use sockets, files, threads, clocks or randomness. All others run in the simulator. */
    private static final String[] HOSTING = {
        "..internal.admin..",
        "..internal.client.runtime",
        "..internal.metrics",
        "..internal.netty",
        "..internal.plugins",
        "..internal.recovery",
        "..internal.server",
        "..internal.storage",
        "..internal.tls",
        "..internal.watchdog"
    };

    private static final Set<Class<?>> FACADES = Set.of(
            Admin.class,
            Client.class,
            ClusterStatus.class,
            LocalCluster.class,
            Recovery.class,
            Schema.class,
            Server.class);
    private static final Set<Class<?>> SERVICE_BASES =
            Set.of(CommandContext.class, PRObject.class, Ref.class, StateMachine.class, Table.class);

    @Test
    void internalPackagesHaveNoCycles() {
        slices().matching("dev.rookery.internal.(**)").should().beFreeOfCycles().check(CORE);
    }

    /** The public package has three layers. Its values and settings are at the bottom, and its facades on top. The classes that a service extends are in between, and are one unit with the code that runs them. */
    @Test
    void noCycleRunsThroughThePublicPackage() {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        return type.getPackageName().startsWith("dev.rookery")
                                ? SliceIdentifier.of(layerOf(type))
                                : SliceIdentifier.ignore();
                    }

                    @Override
                    public String getDescription() {
                        return "layers";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(CORE);
    }

    @Test
    void onlyHostingCodeAndTheReaderOfSettingsDoIo() {
        Architecture.noSocketsFilesThreadsClocksOrChance(resideInAPackage("..internal..")
                        .and(resideOutsideOfPackages(HOSTING))
                        .and(resideOutsideOfPackages("..internal.config"))
                        // Class files are the same for every replica of a build.
                        .and(resideOutsideOfPackages("..internal.codehash"))
                        // The memory store's hash has a secret and its readers may yield. Neither shows in a result.
                        .and(DescribedPredicate.not(nameMatching(".*\\.store\\.(SipHash|HashIndex|MemoryEntry)"))))
                .check(CORE);
    }

    @Test
    void protocolCodeKnowsNothingOfWhatHostsIt() {
        noClasses()
                .that()
                .resideOutsideOfPackages(HOSTING)
                .and()
                .resideOutsideOfPackages("dev.rookery")
                .should()
                .dependOnClassesThat(resideInAnyPackage(HOSTING).or(resideInAPackage("..internal.socket")))
                .check(CORE);
    }

    @Test
    void executionKnowsNothingOfLogsSessionsOrConnections() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..internal.execution", "..internal.store", "..internal.codec", "..internal.protocol")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "..internal.session", "..internal.connection", "..internal.log", "..internal.dispatch")
                .orShould()
                .dependOnClassesThat(resideInAPackage("..internal.consensus")
                        .and(not(belongToAnyOf(Member.class, GroupConfiguration.class))))
                .check(CORE);
    }

    @Test
    void theClientsProtocolAndTheWireNeverDecodeAUsersType() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..internal.client",
                        "..internal.protocol",
                        "..internal.transport",
                        "..internal.connection",
                        "..internal.session")
                .should()
                .dependOnClassesThat(resideInAnyPackage("..internal.codec", "..internal.execution")
                        .and(not(equivalentTo(Event.class))))
                .check(CORE);
    }

    @Test
    void tasksHoldNothingOfTheEventLoopsState() {
        Architecture.TASKS_HOLD_NO_LOOP_STATE.check(CORE);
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

    private static String layerOf(JavaClass type) {
        JavaClass outer = type.getBaseComponentType();
        while (outer.getEnclosingClass().isPresent()) {
            outer = outer.getEnclosingClass().get();
        }
        String name = outer.getPackageName();
        if (FACADES.stream().anyMatch(outer::isEquivalentTo)) {
            return "facades";
        }
        if (SERVICE_BASES.stream().anyMatch(outer::isEquivalentTo)
                || name.matches(".*\\.internal\\.(execution|store|codec|schema)")) {
            return "service";
        }
        return name.equals("dev.rookery") || name.endsWith(".internal.config") ? "values and settings" : name;
    }
}
