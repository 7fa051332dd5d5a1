package dev.rookery.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import org.junit.jupiter.api.Test;

/** A partition of the first release stores what partitions of later releases write, and keeps their fields unread. */
class KeptFormerNamesTest {
    @WireName("Item")
    static final class Plain extends PRObject {}

    @WireName("Item")
    static final class Added extends PRObject {
        long size;
    }

    @WireName("Item")
    static final class Renamed extends PRObject {
        @JsonAlias("size")
        long bytes;
    }

    @WireName("Item")
    static final class WithoutAlias extends PRObject {
        long bytes;
    }

    private final ServiceSchema plain = executorOf(Plain.class).serviceSchema();
    private final ServiceSchema added = executorOf(Added.class).serviceSchema();
    private final CommandExecutor renamed = executorOf(Renamed.class);

    @Test
    void theReleaseThatHasRenamedAKeptFieldCanStillTakeOver() {
        for (ServiceSchema before : new ServiceSchema[] {plain, plain.with(added)}) {
            ServiceSchema stored = before.with(renamed.serviceSchema());

            assertThat(renamed.compatibility().problems(ServiceSchema.fromBytes(stored.toBytes())))
                    .isEmpty();
            assertThat(stored.with(renamed.serviceSchema())).isEqualTo(stored);
        }
    }

    @Test
    void itCannotOnceAnotherReleaseMayHaveAddedTheFormerNameBesideTheNewOne() {
        assertThat(renamed.compatibility()
                        .problems(plain.with(renamed.serviceSchema()).with(added)))
                .singleElement()
                .asString()
                .contains("would take both");
    }

    @Test
    void anObjectWithAFormerNameIsUnreadableOnceItsAliasIsGone() {
        ByteSlice object = TypeCodec.stored(Added.class).encodeNamed(new Added());
        ServiceSchema withoutAlias = executorOf(WithoutAlias.class).serviceSchema();

        assertThat(withoutAlias.whyUnreadable("", object, renamed.serviceSchema()))
                .contains("size");
        assertThat(plain.whyUnreadable("", object, renamed.serviceSchema())).isNull();
    }

    private static CommandExecutor executorOf(Class<? extends PRObject> type) {
        StateMachine service = new StateMachine() {
            {
                stores(type);
            }
        };
        return new CommandExecutor(service, new SizeLimits(1 << 20));
    }
}
