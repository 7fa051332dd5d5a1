package dev.rookery.volery;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.rookery.internal.client.runtime.SeriesClient;
import dev.rookery.internal.tls.GatewayTls;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses VOLERY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.rookery.volery", "dev.rookery.internal.volery");

    /** The gateway's port reads and checks certificates as the cluster's ports do. */
    @Test
    void voleryUsesOnlyThePublicApiButForTlsAndSeries() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAPackage("dev.rookery..internal..")
                        .and(not(resideInAPackage("dev.rookery.internal.volery..")))
                        .and(not(belongToAnyOf(GatewayTls.class, SeriesClient.class))))
                .check(VOLERY);
    }

    /** Their fields differ between ZooKeeper 3.8 and 3.9, and an embedded gateway must run with either. */
    @Test
    void theGatewayDoesNotUseTheRecordsOfTheHandshake() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ConnectRequest.class, ConnectResponse.class)
                .check(VOLERY);
    }

    @Test
    void itsPackagesFormNoCycle() {
        slices().matching("dev.rookery.internal.volery.(*)..")
                .should()
                .beFreeOfCycles()
                .check(VOLERY);
    }
}
