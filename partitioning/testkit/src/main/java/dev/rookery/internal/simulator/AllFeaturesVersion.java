package dev.rookery.internal.simulator;

import dev.rookery.PartitioningOracle;
import dev.rookery.internal.simulator.VersionedObjects.Cell;
import java.util.function.Supplier;

/**
 * What sets one version of {@link AllFeaturesService} apart.
 *
 * @param code the {@code serviceVersion()}. Two versions that share it differ only in their settings.
 * @param mixSalt goes into the values of most commands
 * @param moveSalt goes into the values of one command only, so that another version may agree for a while
 * @param keepsDecoded whether some cells have their own {@code prepareUndo}, which a standby cannot confirm
 */
record AllFeaturesVersion(
        int number, int code, int mixSalt, int moveSalt, Schema schema, Oracle oracle, boolean keepsDecoded) {
    /** Each schema but the last can follow all before it. */
    enum Schema {
        ORIGINAL(VersionedObjects.Original.class, VersionedObjects.Original::new),
        ADDED_FIELD(VersionedObjects.WithField.class, VersionedObjects.WithField::new),
        /** From here on, the service also has two more commands, one of them for a timer. */
        ADDED_CONSTANT(VersionedObjects.WithConstant.class, VersionedObjects.WithConstant::new),
        RENAMED_FIELD(VersionedObjects.Renamed.class, VersionedObjects.Renamed::new),
        UNDECLARED_RENAME(VersionedObjects.Undeclared.class, VersionedObjects.Undeclared::new);

        final Class<? extends Cell> cellClass;

        @SuppressWarnings("ImmutableEnumChecker") // It is a constructor.
        final Supplier<Cell> newCell;

        Schema(Class<? extends Cell> cellClass, Supplier<Cell> newCell) {
            this.cellClass = cellClass;
            this.newCell = newCell;
        }

        boolean hasAddedCommands() {
            return compareTo(ADDED_CONSTANT) >= 0;
        }
    }

    enum Oracle implements PartitioningOracle {
        /** The key {@code k7} is in slot 7. */
        ORIGINAL,
        /** So is the key {@code x7}, for which the original throws. */
        EXTENDED,
        /** Gives every key the next slot. */
        SHIFTED;

        @Override
        public int slot(String key) {
            if (isEverywhere(key)) {
                return 1;
            }
            if (!key.startsWith("k") && !(key.startsWith("x") && this != ORIGINAL)) {
                throw new IllegalArgumentException("The oracle does not know the key " + key + ".");
            }
            return Integer.parseInt(key.substring(1)) + (this == SHIFTED ? 1 : 0);
        }

        @Override
        public boolean isEverywhere(String key) {
            return key.equals(AllFeaturesService.EVERYWHERE);
        }
    }

    static final AllFeaturesVersion FIRST = new AllFeaturesVersion(1, 1, 0, 0, Schema.ORIGINAL, Oracle.ORIGINAL, true);

    AllFeaturesVersion withCode(int other) {
        return new AllFeaturesVersion(number, other, mixSalt, moveSalt, schema, oracle, keepsDecoded);
    }
}
