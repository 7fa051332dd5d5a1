package dev.rookery.partitioning;

import dev.rookery.CommandKindsSuite;
import dev.rookery.EventsSuite;
import dev.rookery.TimersSuite;
import org.junit.jupiter.api.Nested;

/** What a service can do, with its keys apart. */
class ThreePartitionsTest {
    @Nested
    class Events extends EventsSuite {
        Events() {
            super(3);
        }
    }

    @Nested
    class Timers extends TimersSuite {
        Timers() {
            super(3);
        }
    }

    @Nested
    class CommandKinds extends CommandKindsSuite {
        CommandKinds() {
            super(3);
        }
    }
}
