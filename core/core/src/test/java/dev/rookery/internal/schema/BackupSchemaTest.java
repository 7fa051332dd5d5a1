package dev.rookery.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.DurableCluster;
import dev.rookery.ListKeys;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.WireName;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupSchemaTest {
    @WireName("Account")
    static class First extends PRObject {
        long cents = 7;
    }

    /** The stored number would decode as this text, so only the schema shows the change. */
    @WireName("Account")
    static class AsText extends PRObject {
        String cents;
    }

    @WireName("Account")
    static class Renamed extends PRObject {
        @JsonAlias("cents")
        long balance;

        @Override
        public String toString() {
            return "balance " + balance;
        }
    }

    record Touch() implements Command<String> {}

    static final class Bank extends StateMachine {
        Bank(Class<? extends PRObject> account) {
            stores(account);
            on(Touch.class, touch -> write(account, "a").toString().replaceAll("@.*", ""));
        }
    }

    @TempDir
    Path data;

    @Test
    void aRestoreChecksTheBackupsSchemaBeforeItLoadsAnything() {
        Path backup = data.resolve("backup");
        try (DurableCluster cluster = start(First.class);
                Client client = cluster.client().connect()) {
            client.call(new Touch());
            Admin.of(cluster.config()).backup(backup);
        }
        try (DurableCluster cluster = start(Renamed.class);
                Client client = cluster.client().connect()) {
            Admin admin = Admin.of(cluster.config());
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> admin.restore(backup, new Bank(AsText.class)))
                    .withMessageContaining("@MigratedFrom(field = \"cents\") static String cents(long old)");
            assertThat(client.call(new ListKeys("", 1))).isEmpty();

            admin.restore(backup, new Bank(Renamed.class));

            assertThat(client.call(new Touch())).isEqualTo("balance 7");
        }
    }

    private DurableCluster start(Class<? extends PRObject> account) {
        ClusterConfig config = DurableCluster.settings(data.resolve(account.getSimpleName()), 1, 1)
                .build();
        return new DurableCluster(config, node -> new Bank(account)).startAll();
    }
}
