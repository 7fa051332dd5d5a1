package dev.rookery.internal.protocol;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A type of command that the library defines. An {@link Envelope} resolves its type once. The wire names are part of
 * the log's format.
 */
public sealed interface SystemCommand
        permits SystemCommand.Subscription,
                SystemCommand.Timer,
                SystemCommand.Placement,
                SystemCommand.OfSeries,
                BackupCommandType {
    /** Users' wire names cannot start with it. */
    String PREFIX = "rookery.";

    String wireName();

    /** Returns null for a command that the service handles. */
    static @Nullable SystemCommand named(String type) {
        if (!type.startsWith(PREFIX)) {
            return null;
        }
        return Stream.<SystemCommand[]>of(
                        Subscription.values(),
                        Timer.values(),
                        Placement.values(),
                        OfSeries.values(),
                        BackupCommandType.values())
                .flatMap(Stream::of)
                .filter(command -> command.wireName().equals(type))
                .findFirst()
                .orElse(null);
    }

    /** Whether commands of that type run none of the service's handlers. A timer runs one. */
    static boolean runsNoHandler(@Nullable SystemCommand type) {
        return type != null && type != Timer.FIRE;
    }

    enum Subscription implements SystemCommand {
        /** Only takes a sequence number. From there on, its session gets the events of its key. */
        SUBSCRIBE;

        @Override
        public String wireName() {
            return "rookery.Subscribe";
        }
    }

    enum Timer implements SystemCommand {
        /** A leader logs it when a timer is due; no client may send it. Running it twice, or too early, does nothing. */
        FIRE;

        @Override
        public String wireName() {
            return "rookery.Fire";
        }
    }

    /** The commands that change the placement or ask about it, which the router runs. */
    enum Placement implements SystemCommand {
        CHANGE("rookery.Change"),
        PROBE("rookery.Survey"),

        /** A client asks where the keys of the footprint are. It is answered as misrouted, and gets no sequence number. */
        LOCATE("rookery.Locate");

        private final String wireName;

        Placement(String wireName) {
            this.wireName = wireName;
        }

        @Override
        public String wireName() {
            return wireName;
        }
    }

    /** A client's commands for a {@link Series}. */
    enum OfSeries implements SystemCommand {
        /** Gets no sequence number, and has the partition stage the session's next calls. */
        STAGE("rookery.Stage"),
        /** A head that does nothing itself. Its footprint has the keys of all calls of the series. */
        HEAD("rookery.Series");

        private final String wireName;

        OfSeries(String wireName) {
            this.wireName = wireName;
        }

        @Override
        public String wireName() {
            return wireName;
        }
    }
}
