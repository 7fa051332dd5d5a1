package dev.rookery.internal.schema;

import dev.rookery.internal.codec.CommandType.ExecutionKind;
import dev.rookery.internal.codec.WireType;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A class that a service's constructor declares, under its wire name.
 *
 * @param types the class's type, and for a command that of its result too
 */
public record Declaration(Kind kind, String name, List<WireType> types) {
    static final Comparator<Declaration> ORDER = Comparator.comparing(
                    (Declaration declaration) -> declaration.kind().group())
            .thenComparing(Declaration::name);

    /** The names in one group are distinct. */
    enum Group {
        OBJECTS,
        MIGRATED,
        COMMANDS,
        EVENTS
    }

    /** What the class is for. */
    public enum Kind {
        STORED(Group.OBJECTS, null),
        /** It is stored only in tables. */
        ROW(Group.OBJECTS, null),
        /** Its objects become rows when they are loaded. */
        MIGRATED(Group.MIGRATED, null),
        COMMAND(Group.COMMANDS, ExecutionKind.ATOMIC),
        INDEPENDENT(Group.COMMANDS, ExecutionKind.PER_KEY),
        AUDIT(Group.COMMANDS, ExecutionKind.PER_PARTITION),
        EVENT(Group.EVENTS, null);

        private final Group group;
        private final @Nullable ExecutionKind executionKind;

        Kind(Group group, @Nullable ExecutionKind executionKind) {
            this.group = group;
            this.executionKind = executionKind;
        }

        public static Kind of(ExecutionKind executionKind) {
            return switch (executionKind) {
                case ATOMIC -> COMMAND;
                case PER_KEY -> INDEPENDENT;
                case PER_PARTITION -> AUDIT;
            };
        }

        Group group() {
            return group;
        }

        @Nullable
        ExecutionKind executionKind() {
            return executionKind;
        }
    }

    public Declaration {
        types = List.copyOf(types);
    }

    WireType type() {
        return types.get(0);
    }

    Declaration mapTypes(UnaryOperator<WireType> mapping) {
        return new Declaration(kind, name, types.stream().map(mapping).toList());
    }
}
