package dev.rookery;

import org.junit.jupiter.api.Nested;

/** What a service can do, with all its keys together. */
class OnePartitionTest {
    @Nested
    class Events extends EventsSuite {
        Events() {
            super(1);
        }
    }

    @Nested
    class Timers extends TimersSuite {
        Timers() {
            super(1);
        }
    }

    @Nested
    class CommandKinds extends CommandKindsSuite {
        CommandKinds() {
            super(1);
        }
    }
}
